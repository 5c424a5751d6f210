"""Tools that only use a corpus: the loader, exports, inspecting tokenizers, loanwords."""
