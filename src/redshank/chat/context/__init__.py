"""Whose words a message holds, and what the lines around it say of them."""
