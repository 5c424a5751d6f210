"""Furniture: what a site's pages put around its stories. Settings and views call it boilerplate.

learn.py     the pass: `sample` each feed and site, `judge` what its stories repeat, list it
strip.py     removing what is `known` from a part's drafts

Both find `passages` among a text's `words`. `site_names`, `linked_titles` and `headlines` are
special kinds, and `lines` is all that an older corpus has.
"""
