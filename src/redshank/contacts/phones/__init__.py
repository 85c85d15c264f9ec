"""Phone numbers, however their digits are written."""
