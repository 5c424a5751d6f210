"""Decontamination: finding the articles that hold an item of one of the user's benchmarks."""
