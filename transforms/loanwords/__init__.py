"""Shortening Japanese for an English-heavy tokenizer, reversibly."""

from newsmill.transforms.loanwords.folder import Loanwords

__all__ = ["Loanwords"]
