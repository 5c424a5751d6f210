"""Shortening Japanese for an English-heavy tokenizer, reversibly."""
