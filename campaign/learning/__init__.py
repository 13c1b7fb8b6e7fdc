"""What workers learn of a compiler: it goes to the other workers, and to later campaigns."""
