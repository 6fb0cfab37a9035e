"""Which features do the good models rely on?"""
