"""What only uses a corpus: the loader, exports, inspecting tokenizers, loanwords."""
