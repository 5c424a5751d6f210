"""SentencePiece's ids, with each distinct word encoded only once."""
