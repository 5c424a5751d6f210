"""Formulas, which their typesetters give up to three times: as MathML, as TeX, and as drawn."""

import html
import re

from newsmill.transforms.text.plain.entities import decode_entities
from newsmill.transforms.text.rules.markup.mathml import linear
from newsmill.transforms.text.rules.markup.tree import Element, Tree, cue_of, labelled
from newsmill.transforms.text.rules.rule import Rule

_MOST_MATHML = 50_000
_REACH = 60

_HINT = r"<(?:\w{1,3}:)?math[\s>]|<mjx-container|" + labelled(
    r"katex|mathjax|mwe-math|\b(?:la)?tex\b"
)
_TYPESET = re.compile(r"katex|math-?jax(?:-.*)?|mwe-math-element")
_DRAWN_BY_MATHJAX = re.compile(r"math-jax(?:-(?:preview|display|svg|chtml|mathml|math-ml).*)?")
_PICTURE = re.compile(r"(?:la)?tex|mwe-math-fallback-.*")
_MATHML = re.compile(r"<(?:\w{1,3}:)?math[\s>]", re.IGNORECASE)
_DISPLAYED = re.compile(r"""[^>]*display=["']?block""")
_MATHML_END = re.compile(r"</(?:\w{1,3}:)?math>", re.IGNORECASE)
_AFTER_MATHML = re.compile(r"</math>(?:</span>)*+\Z")
_TEX_SCRIPT = re.compile(
    r"""<script[^<>]{0,200}?math/tex[^<>]*+>((?:[^<]++|<(?!/?script))*+)</script>""", re.IGNORECASE
)
_CDATA = re.compile(r"%? ?<!\[CDATA\[|%? ?\]\]>")


def with_formulas_once(markup: str) -> str:
    """Give each formula once: from its MathML, or else as the TeX of its script or its image.

    >>> with_formulas_once(
    ...     '<span class="katex"><math><msup><mn>10</mn><mn>6</mn></msup></math><b>106</b></span>'
    ... )
    '<span>10^6</span>'
    """
    has_scripts = _TEX_SCRIPT.search(markup) is not None
    markup = Tree(markup).rewritten(f"{_HINT}|aria-hidden", lambda x: _as_text(x, has_scripts))
    return _TEX_SCRIPT.sub(lambda script: _tex(_CDATA.sub("", script[1])), markup)


def _as_text(element: Element, has_scripts: bool) -> str | None:
    if element.name == "img":
        return _tex(decode_entities(element.get("alt"))) if element.has_label(_PICTURE) else None
    if has_scripts and element.has_label(_DRAWN_BY_MATHJAX):
        return element.holding("")
    if _is_second_form(element):
        return element.holding("")
    whole = element.tree.markup[element.start : element.end]
    if not (_MATHML.match(whole) or element.name == "mjx-container" or _is_typeset(element)):
        return None
    start, ends = _MATHML.search(whole), list(_MATHML_END.finditer(whole))
    if not start or len(ends) != 1 or ends[0].end() - start.start() > _MOST_MATHML:
        return None
    if not (formula := linear(whole[start.start() : ends[0].end()])):
        return None
    is_block = element.name == "div" or _DISPLAYED.match(whole, start.start())
    return f"<br>{formula}<br>" if is_block else f"<span>{formula}</span>"


def _is_second_form(element: Element) -> bool:
    """Whether it is a drawing after its MathML, or MathML whose tags a sanitizer has removed."""
    if "katex-mathml" in element.labels:
        return not element.holds("<math") and "katex-html" in element.after(_REACH)
    return "aria-hidden" in element.attributes and bool(
        _AFTER_MATHML.search(element.before(_REACH))
    )


def _is_typeset(element: Element) -> bool:
    """Whether it is one formula. A whole story may have such a class, to ask for a script."""
    if element.name not in ("span", "div") or not element.has_label(_TYPESET):
        return False
    inner = element.inner.strip()
    return inner.startswith("<") and inner.endswith(">") and not element.holds("<p>", "<p ")


def _tex(source: str) -> str:
    source = source.strip()
    if source.startswith("{\\displaystyle "):
        source = source.removeprefix("{\\displaystyle ").removesuffix("}")
    return f"<span>{html.escape(source, quote=False)}</span>"


RULE = Rule("formula", with_formulas_once, on="markup", cue=cue_of(f"{_HINT}|</math>|math/tex"))
