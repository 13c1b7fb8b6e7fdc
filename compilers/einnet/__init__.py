"""What is particular to InfiniTensor, which implements EinNet."""
