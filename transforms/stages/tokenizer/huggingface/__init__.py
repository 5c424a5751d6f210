"""A SentencePiece model as a folder that `transformers.AutoTokenizer` loads."""
