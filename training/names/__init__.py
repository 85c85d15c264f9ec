"""What the head for names and places learns from."""
