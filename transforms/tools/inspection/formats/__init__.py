"""Tokenizer files of each kind, behind the one interface in `tokenizer.py`."""
