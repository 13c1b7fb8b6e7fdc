"""Find the site: the place in a compiler's own code that has done the damage."""
