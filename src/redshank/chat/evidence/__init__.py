"""What has been found in a conversation, and what it weighs. It holds no text."""
