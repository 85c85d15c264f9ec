"""Names, places and users' own labels, from trained taggers."""
