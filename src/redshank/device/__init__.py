"""Exports a chat model for a phone or desktop client. CLIENT.md specifies that client."""
