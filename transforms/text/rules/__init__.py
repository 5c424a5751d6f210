"""The cleaning rules, a module each. A corpus remembers them by name, so a name never changes."""

from newsmill.transforms.text.rules import footers, joined, markup, read_more

RULES = (
    *markup.RULES,
    footers.RULE,
    read_more.RULE,
    joined.RULE,
)

# Raise this when cleaning changes its result in any way but by a new rule.
VERSION = 3
