"""What an answer is made of, whoever draws it."""
