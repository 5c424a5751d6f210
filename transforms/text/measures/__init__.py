"""Measures of clean texts, a column at a time. The signals are made of these."""
