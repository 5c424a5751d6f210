"""Joining title, description and content into one text that says each thing once."""
