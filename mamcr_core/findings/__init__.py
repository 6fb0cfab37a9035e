"""What an audit measured, and what follows from it at a chosen ε."""
