"""Models whose logit is a sum of one term a feature."""
