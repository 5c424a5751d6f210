"""Scripts that stayed in plain text when a collector removed only their tags."""

import re

CUE = r"window\."

_STRING = r""""[^"\n]{0,500}+"|'[^'\n]{0,500}+'"""
_ARGUMENT = rf"{_STRING}|[\w$]{{1,40}}+ ?:|true|false|null|[0-9.]++|[ {{}}\[\],:]"
# In the middle of a line of prose only: code that an article quotes has lines of its own.
_WIDGET = re.compile(
    r"window\.(?<=[^\s;{] window\.)[\w$]{1,80}+ = new [\w$.]{1,40}+\("
    rf"(?=[^{{\n]{{0,80}}+\{{)(?:{_ARGUMENT}){{8,1000}}+(?:\);?|\Z)"
)


def without_widget_scripts(text: str) -> str:
    """Remove the statement that starts an embedded player, which may be cut off.

    >>> without_widget_scripts('He left. window.p1 = new Player("a", {id: 7, "mute": true}); End')
    'He left.  End'
    """
    return _WIDGET.sub("", text) if "window." in text else text
