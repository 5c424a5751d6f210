"""The way of an article. `flows/stages.py` wires these together, in this order:

reading/      sources to rows, each with its `doc_id`
cleaning/     rows to drafts: plain text, the rules, one composed text
furniture/    a pass that learns the lines which a feed repeats
finishing/    drafts to articles: no furniture, a split, signals and filters (`filtering/`)
duplicates/   passes that drop copies, near copies and leaks
tokenizer/    sample, train, compare
publishing/   shards, the table of drops, and the manifest
"""
