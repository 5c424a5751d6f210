"""Shortcodes: the commands in square brackets that a blog's software failed to expand."""

import re

from newsmill.transforms.text.rules.rule import Rule

_SHORTCODE = re.compile(r"\[/?(?:vc|et_pb)_\w++[^\[\]]*+\]")


def without_shortcodes(markup: str) -> str:
    """Remove shortcodes, and keep the text that they enclose.

    >>> without_shortcodes('[vc_column width="2/3"]Two halls [sic].[/vc_column]')
    'Two halls [sic].'
    """
    return _SHORTCODE.sub("", markup)


RULE = Rule("shortcode", without_shortcodes, on="markup", cue=r"\[/?(?:vc|et_pb)_")
