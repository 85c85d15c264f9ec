"""All that the service keeps, on SQLite or PostgreSQL.

A function that takes a connection is part of its caller's transaction. Writers lock conversations
first, in order of id, and the cases second, so they cannot deadlock.
"""
