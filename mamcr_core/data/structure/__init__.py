"""What a table's values say of how its rows and columns belong together."""
