"""Lists of bugs, for a terminal and for other programs."""
