"""The cleaning rules, a module each. A corpus remembers them by name, so a name never changes."""

from newsmill.transforms.text.rules import (
    appeals,
    bylines,
    credits,
    cross_references,
    footers,
    joined,
    labels,
    markup,
    read_more,
    repeats,
    walls,
)

RULES = (
    *markup.RULES,
    footers.RULE,
    read_more.RULE,
    walls.WALL,
    joined.RULE,
    cross_references.LISTS,
    cross_references.RULE,
    walls.NOTICE,
    bylines.RULE,
    credits.RULE,
    appeals.RULE,
    labels.RULE,
    repeats.RULE,
)

# Raise this when cleaning changes its result in any way but by a new rule.
VERSION = 3
