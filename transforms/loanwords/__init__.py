"""Shortening Japanese for an English-heavy tokenizer, reversibly: グレープ as ` grape<jp3_token>`."""

from newsmill.transforms.loanwords.folder import Loanwords

__all__ = ["Loanwords"]
