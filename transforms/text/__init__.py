"""Pure functions on text. `articles.py` shows how they clean an article."""

TEXT_FIELDS = ("title", "description", "content")
