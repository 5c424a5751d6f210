"""From a raw field, which may be HTML or damaged in transit, to plain text."""
