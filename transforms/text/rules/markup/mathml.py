"""MathML as a line of text, in the notation that people type."""

import re

_TOKEN = re.compile(r"<(/?)(?:\w++:)?([\w-]++)([^<>]*+)>|([^<]++|<)")
_UNSEEN = ("annotation", "annotation-xml", "mphantom", "none", "mprescripts")
_INVISIBLE_OPERATOR = re.compile(
    "[\u2061-\u2064]|&#x206[1-4];|&(?:Invisible\\w{1,9}|ApplyFunction);"
)
_ONE_TERM = re.compile(r"[-−+]?(?:[\d.,]++|[^\W\d]++|.|&#?\w++;)|\([^()]*+\)")
_ACCENTS = frozenset("^ˆ~˜¯‾ˉ˙¨→⃗′″")

# Each script's sign, in the order of the element's children after the first.
_SCRIPTS = {
    "msup": "^",
    "mover": "^",
    "msub": "_",
    "munder": "_",
    "msubsup": "_^",
    "munderover": "_^",
}
_SEPARATORS = {"mtable": "; ", "mtr": " ", "mlabeledtr": " "}


def linear(mathml: str) -> str:
    """The formula without tags. Its entities stay escaped.

    >>> linear("<mfrac><mn>1</mn><mrow><msub><mi>x</mi><mn>0</mn></msub><mo>+</mo><mn>2</mn>"
    ...        "</mrow></mfrac><mo>×</mo><msup><mn>10</mn><mn>6</mn></msup>")
    '1/(x_0+2)×10^6'
    """
    opened: list[tuple[str, list[str]]] = [("", [])]

    def close() -> None:
        name, children = opened.pop()
        opened[-1][1].append(_joined(name, children))

    for closing, name, rest, text in _TOKEN.findall(_INVISIBLE_OPERATOR.sub("", mathml)):
        if not name:
            if opened[-1][0] == "mtext" or (text := text.strip()):
                opened[-1][1].append(text.replace("<", "&lt;"))
        elif not closing:
            opened.append((name.lower(), []))
        if name and (closing or rest.endswith("/")) and len(opened) > 1:
            close()
    while len(opened) > 1:
        close()
    return " ".join(_joined("", opened[0][1]).split())


def _joined(name: str, children: list[str]) -> str:
    if name in _UNSEEN:
        return ""
    if name in _SCRIPTS and len(children) == len(_SCRIPTS[name]) + 1:
        scripts = zip(_SCRIPTS[name], children[1:], strict=True)
        base = _term(children[0]) if children[0] else ""
        return base + "".join(x if x in _ACCENTS else sign + _term(x) for sign, x in scripts if x)
    if name == "mfrac":
        return "/".join(map(_term, children))
    if name == "mroot" and len(children) == 2:
        return f"{_term(children[0])}^(1/{_term(children[1])})"
    if name == "msqrt":
        return "√" + _term(_joined("", children))
    if name == "mfenced":
        return f"({','.join(children)})"
    if name == "mspace":
        return " "
    children = list(filter(None, children))
    if name in _SEPARATORS:
        return _SEPARATORS[name].join(children)
    # Without a space, 2½ would read as 21/2, and sin x as sinx.
    return "".join(
        f" {child}" if _run_together(before, child) else child
        for before, child in zip(["", *children], children, strict=False)
    )


def _run_together(before: str, after: str) -> bool:
    if not (before[-1:].isalnum() and after[:1].isalnum()):
        return False
    if before[-1].isdigit() and after[0].isdigit():
        return not (before + after).isdigit()
    return any(len(end) == 2 and end.isalpha() for end in (before[-2:], after[:2]))


def _term(formula: str) -> str:
    return formula if _ONE_TERM.fullmatch(formula) else f"({formula})"
