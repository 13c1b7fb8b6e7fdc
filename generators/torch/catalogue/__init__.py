"""What the installed release offers: its operators, its fusion patterns and its options."""
