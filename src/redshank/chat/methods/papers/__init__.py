"""The papers' own systems as judges: `window` and `cnn`. The product imports none of them."""
