"""Rules that turn feed fields into plain text."""
