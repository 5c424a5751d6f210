"""The stored format of a corpus: its manifest, columns, keys and drop reasons, and reading them."""
