"""Early warning of grooming signs in chats, for human reviewers."""
