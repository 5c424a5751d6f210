"""Writing shards and the manifest, and looking after a stored corpus."""
