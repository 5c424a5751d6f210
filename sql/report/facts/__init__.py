"""The figures of a corpus that the report shows."""
