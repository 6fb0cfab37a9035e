"""LIME: bins, local surrogates, and the explainer made of them."""
