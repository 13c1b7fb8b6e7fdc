"""The kinds of statement. Each function here adds one to a builder, and may guess wrongly."""
