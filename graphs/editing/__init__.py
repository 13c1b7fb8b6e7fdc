"""Make cases from cases: cut nodes out, split into pieces, merge into batches, change dtypes."""
