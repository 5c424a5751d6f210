"""Near duplicates and leaks between splits: MinHash proposes pairs, and their texts decide."""
