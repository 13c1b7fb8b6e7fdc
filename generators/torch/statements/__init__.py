"""The kinds of statement. Each is a function that adds its guess to a `Builder`, or raises."""
