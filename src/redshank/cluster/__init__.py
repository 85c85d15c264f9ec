"""Running `scan`, `extract` and `link` on Dask. docs/cluster.md describes it.

The client cuts the input into blocks. Workers sort each block's records into buckets by
conversation, and then run the job on ranges of buckets. All of it passes through the work folder,
so Dask itself carries no chat text.
"""
