"""SentencePiece's ids for a BPE model, with each distinct word merged only once."""
