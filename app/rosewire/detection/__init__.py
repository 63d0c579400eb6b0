"""What detection gives to a Python program: the result, and what lies behind its methods."""
