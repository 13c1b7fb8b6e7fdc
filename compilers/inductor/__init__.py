"""What is particular to PyTorch's Inductor, through torch.compile."""
