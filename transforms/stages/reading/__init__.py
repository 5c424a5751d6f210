"""From sources to records: rows with their `doc_id` and labels, and their text still raw."""
