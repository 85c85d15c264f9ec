"""The corpora of the papers, which users who are entitled to them bring."""
