"""AOTInductor, which compiles an exported PyTorch program into a package."""
