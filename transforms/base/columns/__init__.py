"""Doing to a whole column what a plain function does to one text, in a fraction of the time."""
