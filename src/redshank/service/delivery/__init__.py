"""Sends the outbox to the addresses that the operator has set, and to no others."""
