"""MAMCR: which features do the good models rely on?"""
