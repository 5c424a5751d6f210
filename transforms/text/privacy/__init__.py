"""Personal data in text. A pattern finds candidates, and a library or a checksum decides."""
