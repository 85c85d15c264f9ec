"""Evidence across conversations. It reads the monitor's steps, and never changes their results.

A `Sighting` is what one step says of its author. A `Presence` gathers an author's sightings in one
conversation, and `assess` weighs all of one account's presences. docs/accounts.md describes it.
"""
