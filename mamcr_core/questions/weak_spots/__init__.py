"""Where the models do badly."""
