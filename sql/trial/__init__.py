"""A trial's results, as tables and as a page."""
