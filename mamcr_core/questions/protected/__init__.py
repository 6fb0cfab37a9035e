"""Can a good model do without the protected attributes, and how are their groups treated?"""
