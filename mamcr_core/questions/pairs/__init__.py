"""Which features act together."""
