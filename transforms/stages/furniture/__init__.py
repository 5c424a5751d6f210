"""Furniture: lines that a feed puts into many of its articles. Settings call it boilerplate."""
