"""What a lab must make: the sheet of tags, and the board and pieces to print."""
