"""Taking articles out of a published corpus, putting them back, and erasing them for good."""
