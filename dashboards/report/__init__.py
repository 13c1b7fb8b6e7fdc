"""The pages that describe a bug: its report, its overview in MLflow, and a draft to file."""
