"""Training small language models on variants of a corpus, to learn which variant is better."""
