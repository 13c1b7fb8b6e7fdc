"""The benchmark of sites: public bugs, each with the functions that its upstream fix changes."""
