"""The lines, the context head, the screen and the policy for the signs."""
