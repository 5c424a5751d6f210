"""The texts that a command is pointed at: a corpus, article files or plain text."""
