"""Training for the papers' own systems: `window` and `cnn`."""
