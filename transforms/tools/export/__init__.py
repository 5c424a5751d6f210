"""Copies of a corpus in the formats of training frameworks."""
