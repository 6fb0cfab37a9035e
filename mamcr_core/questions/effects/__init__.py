"""Which way does each feature act?"""
