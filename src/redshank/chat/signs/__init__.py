"""The warning signs: what they are, and how a line is scored for them."""
