"""A package, so that its tests share one cluster, which ends with them."""
