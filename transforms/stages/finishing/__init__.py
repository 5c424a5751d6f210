"""Finishing drafts: furniture removed, splits assigned, signals measured, filters applied."""
