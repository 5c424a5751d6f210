"""The text that a reader would see in a fragment of HTML."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from newsmill.transforms.text.plain import entities
from newsmill.transforms.text.plain.elements import BLOCKS, CODE, READINGS, RUBY
from newsmill.transforms.text.plain.skeleton import skeleton

_NEEDS_PARSER = re.compile(f"</?(?:{'|'.join(sorted(CODE | RUBY))}|su[bp])>")
_INSIDE_A_SENTENCE = re.compile(r"\n(?:(?<=,\n)(?! *+\n)|(?<=[a-zß-ÿ]\n)(?= *+[a-zß-ÿ])(?! *http))")
_SIGNS = {"sup": "^", "sub": "_"}
_EXPONENT = re.compile(r"[-−+]?\d")


class Block(NamedTuple):
    text: str
    preformatted: bool


def blocks(html: str) -> Iterator[Block]:
    """The paragraphs of `html`, with their spacing still untidy.

    >>> [block.text for block in blocks("<p><b>T</b>he end</p><script>x()</script>a<br>b")]
    ['The end', 'a', 'b']
    """
    for fragment in skeleton(html):
        if _is_plain_prose(fragment):
            yield from _prose_blocks(fragment)
        else:
            yield from _blocks(LexborHTMLParser("<body>" + fragment.replace("</sub><sub>", "")))


def _is_plain_prose(fragment: str) -> bool:
    """Whether a fragment has only block tags, all closed, and so needs no parser.

    Most fields are such, and starting the parser costs more than splitting them.
    """
    if _NEEDS_PARSER.search(fragment) or "\r" in fragment:
        return False
    return fragment.count("<") - fragment.count("<br>") - fragment.count(
        "<hr>"
    ) == 2 * fragment.count("</")


def _prose_blocks(fragment: str) -> Iterator[Block]:
    in_block = 0
    for run in f"br>{fragment}".split("<"):
        tag, _, text = run.partition(">")
        if tag not in ("br", "hr"):
            in_block += -1 if tag[0] == "/" else 1
        if text and not text.isspace():
            text = _decoded(unescape(text))
            yield Block(_unwrapped(text, in_block > 0), preformatted=False)


def _unwrapped(text: str, in_block: bool) -> str:
    """Turn line breaks into spaces: all in a block, and elsewhere only those inside a sentence.

    Feeds often mix bare paragraphs with inline tags, and there most line breaks count.
    """
    return text.replace("\n", " ") if in_block else _INSIDE_A_SENTENCE.sub(" ", text)


def _decoded(text: str) -> str:
    return entities.decode_json_escapes(entities.decode_leftover_entities(text))


def _blocks(tree: LexborHTMLParser) -> Iterator[Block]:
    runs: list[str] = []
    in_block = in_code = in_pre = 0
    sign = ""
    for tag, step, text in _walk(tree.body):
        if not step:
            if not in_code:
                text = _decoded(text)
            # Without a sign, 10<sup>30</sup> would read as 1030.
            if sign and runs and runs[-1][-1:].isdigit() and _EXPONENT.match(text):
                text = sign + text
            sign = ""
            is_verbatim = in_pre or (in_code and not in_block)
            runs.append(text if is_verbatim else _unwrapped(text, in_block > 0))
            continue
        if tag in BLOCKS:
            if runs:
                yield Block("".join(runs), in_pre > 0)
                runs = []
            in_block += step
        if tag in _SIGNS:
            sign = _SIGNS[tag] if step > 0 else ""
        in_code += step * (tag in CODE)
        in_pre += step * (tag == "pre")
    if runs:
        yield Block("".join(runs), preformatted=False)


def _walk(body: LexborNode | None) -> Iterator[tuple[str, int, str]]:
    """Walk the tree in document order, without recursion.

    Yields (tag, 1, "") on entering an element, (tag, -1, "") on leaving it, and ("", 0, text).
    """
    node = body.first_child if body else None
    ancestors: list[tuple[str, LexborNode]] = []
    while node is not None or ancestors:
        if node is None:
            tag, parent = ancestors.pop()
            yield tag, -1, ""
            node = parent.next
        elif node.is_element_node and (tag := node.tag or "") not in READINGS:
            yield tag, 1, ""
            ancestors.append((tag, node))
            node = node.first_child
        else:
            if node.is_text_node and (text := node.text_content):
                yield "", 0, text
            node = node.next
