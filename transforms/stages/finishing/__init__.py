"""Finishing drafts: furniture removed, splits assigned, signals, filters and benchmarks."""
