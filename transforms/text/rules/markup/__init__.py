"""The rules that need a field's markup or its raw characters, before it becomes plain text."""

from newsmill.transforms.text.rules.markup import (
    anchors,
    credits,
    debris,
    emoji,
    formulas,
    hidden,
    line_numbers,
    misread,
    pages,
    pull_quotes,
    shortcodes,
    widgets,
)

# A formula's MathML is hidden, so formulas come first. A pull quote is judged by what is left.
_ON_ELEMENTS = (
    formulas.RULE,
    emoji.RULE,
    line_numbers.RULE,
    widgets.RULE,
    hidden.RULE,
    anchors.HEADING_RULE,
    anchors.FOOTNOTE_RULE,
    credits.RULE,
    pull_quotes.RULE,
)

RULES = (
    misread.MENDING_RULE,
    shortcodes.RULE,
    pages.rule(first=_ON_ELEMENTS),
    *_ON_ELEMENTS,
    debris.RULE,
    misread.UNDECODABLE_RULE,
)
