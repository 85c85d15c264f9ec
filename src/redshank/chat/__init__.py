"""Warning signs in a running chat: scoring, deciding, and the Monitor that drives both."""
