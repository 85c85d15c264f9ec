"""The ways to turn a conversation's lines into an alert."""
