"""What the head for names and places learns from."""

from redshank.contacts.tagging.decoding import Decoding

DECODING = Decoding(threshold=0.55, unspaced_threshold=0.4, temperature=2.0)
"""For the manifest. Chosen on lines that the head had not learned from, and on BTC's dev split."""
