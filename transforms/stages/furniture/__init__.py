"""Lines that a feed stamps on many of its articles."""
