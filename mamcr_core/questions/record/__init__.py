"""What was audited, and how?"""
