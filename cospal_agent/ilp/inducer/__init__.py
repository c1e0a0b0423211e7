"""`induce`: learn from a whole task at once, with calls that have many answers, numbers and recursion."""
