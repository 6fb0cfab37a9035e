"""What an answer is made of, and the report, files and text that are made of it."""
