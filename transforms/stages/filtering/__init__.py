"""Signals, which measure articles, and filters, which drop them."""
