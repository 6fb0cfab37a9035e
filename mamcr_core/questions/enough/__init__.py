"""Which columns are enough, and what can stand in for what?"""
