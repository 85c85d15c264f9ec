"""The chat formats, a module each."""
