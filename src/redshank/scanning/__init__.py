"""Whole files through the monitor or the decoders, in bounded memory."""
