"""How any tokenizer treats text: `newsmill tokenizer inspect`, `compare` and `count`."""
