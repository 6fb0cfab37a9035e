"""Which models are good?"""
