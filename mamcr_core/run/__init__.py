"""The run: its settings, its stages and the workers that carry them out."""
