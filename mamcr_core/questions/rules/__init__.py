"""What do the good rule lists say?"""
