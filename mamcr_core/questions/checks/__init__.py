"""Do the audit's ranges hold, and is its order of the features useful?"""
