"""The rules that see a field's markup, before it becomes plain text."""

from newsmill.transforms.text.rules.markup import shortcodes

RULES = (shortcodes.RULE,)
