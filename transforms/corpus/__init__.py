"""The stored corpus: its folder, files and manifest."""
