"""How do the explainers rank the features, and how are they merged?"""
