"""Sampling for, training, comparing and applying the tokenizer."""
