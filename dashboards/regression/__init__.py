"""Turn a bundle into a regression test for the compiler's own suite."""
