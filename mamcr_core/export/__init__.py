"""A model to take away: for Python, as a scorecard, and as an ONNX file."""
