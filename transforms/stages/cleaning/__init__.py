"""From source rows to cleaned articles."""
