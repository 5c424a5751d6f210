"""Reading a corpus's shards as training batches."""
