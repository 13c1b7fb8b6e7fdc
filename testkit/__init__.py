"""What tests and benchmarks share: sample cases, and ways to run the product. It is not shipped."""
