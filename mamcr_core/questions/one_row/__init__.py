"""Would another good model decide this row differently?"""
