"""A module for each kind of source. `reading/kinds.py` lists their readers."""
