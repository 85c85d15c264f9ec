"""What is known of other platforms: their names, their rules for handles, and their addresses."""
