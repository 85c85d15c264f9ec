"""Labelled chats, and the research corpora that users may bring."""
