"""How do the findings change with ε?"""
