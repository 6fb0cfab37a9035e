"""Is the user's own model a good one, and does it rely on what they rely on?"""
