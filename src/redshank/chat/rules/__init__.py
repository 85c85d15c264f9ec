"""A team's own rules: phrases to mark or pass over, its own addresses, and the signs' weights."""
