"""A corpus's report, and the kit that such pages are made of (`page.py`)."""
