"""What every kind of training and data set shares: settings, digests, published networks and ONNX export."""
