"""A small language model on onnxruntime, served from a child process."""
