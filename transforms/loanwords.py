"""Shortening Japanese for an English-heavy tokenizer, reversibly. This name is public."""

from newsmill.transforms.tools.loanwords.folder import Loanwords

__all__ = ["Loanwords"]
