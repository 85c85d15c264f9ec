"""The encoder that the sign head and the name head share."""
