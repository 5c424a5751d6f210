"""From records to drafts: clean articles whose furniture and split are still open."""
