"""The hashes that a corpus stores for each document, to compare later articles with."""
