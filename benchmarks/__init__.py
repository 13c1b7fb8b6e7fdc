"""Measurements. Run each as a module from the checkout: `python -m benchmarks.NAME --help`."""
