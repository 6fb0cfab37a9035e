"""The reference model, sampled models, witnesses and membership."""
