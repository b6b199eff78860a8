"""What every kind of training and data set shares: settings, digests and ONNX export."""
