"""The passes that drop the copies of an article: `equal.py`, and then `near/`."""
