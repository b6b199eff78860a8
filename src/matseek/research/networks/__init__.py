"""What the recipes share of PyTorch: published models, ONNX export, checkpoints and torchrun."""
