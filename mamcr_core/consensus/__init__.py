"""Shares, Borda, RBO and θ: pure functions on arrays."""
