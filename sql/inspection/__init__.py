"""Showing what `transforms/inspection` finds: in a terminal, as rows, and as a page."""
