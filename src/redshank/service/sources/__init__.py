"""Queues that the service takes messages from, beside HTTP."""
