"""Machinery that knows nothing of articles: files, columns, batches and hashes."""
