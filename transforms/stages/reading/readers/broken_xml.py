"""Taking a feed that is not well-formed XML apart, so that a fault costs at most its own item."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.entities import name2codepoint
from xml.parsers import expat
from xml.sax.saxutils import escape

from newsmill.transforms.text.plain.entities import decode_entities

_CDATA = "<![CDATA["
_CLOSERS = {_CDATA: "]]>", "<!--": "-->", "<?": "?>"}
_TEXT_ELEMENTS = ("title", "description", "summary", "content", "content:encoded")

_ITEM = r"(?:\w+:)?(?:item|entry)"
_MARKUP = re.compile(
    r"(?P<declaration><(?:\?xml:|!\[(?:if |endif)|!\w)[^<>]*+>)"
    r"|(?P<opener><!\[CDATA\[|<!--|<\?)"
    r"|<(?P<end>/?)(?P<name>[^\W\d][\w:.-]*+)(?:[^<>]*+>|(?:(?<=<item)|(?<=<entry))\s*+(?=<))"
    r"|<(?!!DOCTYPE)"
)
_AMPERSAND = re.compile(
    r"&(?!(?:amp|lt|gt|quot|apos);)"
    r"(?:(?P<numbers>#(?:\d++|[xX][\da-fA-F]++);?(?:&#\w++;)*+)|(?P<name>\w++)(?P<next>[;=]?))?",
    re.ASCII,
)
_BODY = re.compile(
    r"<(?:description|summary|content|content:encoded)(?:\s[^<>]*)?(?<!/)>"
    r"\s*+(?:<!\[CDATA\[\s*+)?(?:[\w&]|<\w[^<>]*+>\w)"
)
_ENTITY = re.compile(r'<!ENTITY\s+(\w+)\s+"([^"]*)"')
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# feedparser fails on a place or a chapter that is incomplete. We read neither.
_FRAIL_PREFIX = re.compile(r"\A(</?(?:gml|georss|psc)):")


@dataclass
class Item:
    """An item's XML as it is `written` and as `mended`, or else the `fault` that is past that."""

    written: list[str] = field(default_factory=list)
    mended: list[str] = field(default_factory=list)
    fault: str = ""

    @property
    def has_body(self) -> bool:
        """Whether a whole item has words in a description or content, which a parser must find."""
        is_whole = any(token.startswith("</") for token in self.written[-1:])
        return is_whole and _BODY.search("".join(self.mended)) is not None


def without_controls(text: str) -> str:
    """A text without the characters that XML does not allow."""
    return _CONTROLS.sub("", text)


def _is_well_formed(xml: str) -> bool:
    try:
        expat.ParserCreate(namespace_separator=" ").Parse(xml, True)
    except expat.ExpatError:
        return False
    return True


class Pieces:
    """A feed as its `items` and the `rest`. `has_runaway` if a section was never closed."""

    def __init__(self, text: str) -> None:
        self.is_well_formed = _is_well_formed(text)
        self.rest, self.items, self.has_runaway = Item(), list[Item](), False
        self._text, self._found = text, dict[str, int]()
        self._entities = dict(_ENTITY.findall(text[: text.find("]>") + 1]))
        self._item_name = ""
        # The start tags of the root and, if the items are in it, of the channel.
        self._around: dict[str, str] = {}
        self._current, self._last_tag = self.rest, ""
        # The title, description or content that is open, and where the pictures open in it are.
        self._text_element, self._open_svgs = "", list[int]()
        for written, mended in self._tokens():
            self._current.written.append(written)
            self._current.mended.append(mended)

    def as_feed(self, item: list[str]) -> str:
        """A feed of one item, in the outer elements that give its namespaces, base and language."""
        closings = (f"</{name}>" for name in reversed(self._around))
        return "".join([*self._around.values(), *item, *closings])

    def _tokens(self) -> Iterator[tuple[str, str]]:
        text, at = self._text, 0
        while found := _MARKUP.search(text, at):
            yield text[at : found.start()], self._with_references(text[at : found.start()])
            at = found.end()
            if opener := found["opener"]:
                at, mended = self._section(opener, at)
                yield text[found.start() : at], mended
            elif found["name"]:
                yield from self._tag(found)
            elif declaration := found["declaration"]:
                # Word leaves these in HTML. Only the feed's own declarations mean something.
                yield declaration, "" if self._around else declaration
            else:
                yield "<", "&lt;"
        yield text[at:], self._with_references(text[at:])

    def _tag(self, tag: re.Match[str]) -> Iterator[tuple[str, str]]:
        name, is_empty = tag["name"].lower(), tag[0].endswith("/>")
        opens, closes = not tag["end"] and not is_empty, bool(tag["end"])
        mended = _FRAIL_PREFIX.sub(r"\1-", self._with_references(tag[0].removesuffix(">") + ">"))
        if not (self._item_name or self._text_element) and re.fullmatch(_ITEM, name):
            self._item_name = name
        self._last_tag = name
        if name == self._item_name:
            if self._text_element and self._current is not self.rest:
                self._current.fault = f"<{self._text_element}> is never closed"
            self._text_element, self._open_svgs = "", []
            if not closes:
                self.items.append(Item())
                self._current = self.items[-1]
        elif opens and name in _TEXT_ELEMENTS and not self._text_element:
            self._text_element = name
        elif closes and name == self._text_element:
            # feedparser would take all that follows for a part of the picture.
            for position in self._open_svgs:
                self._current.mended[position] = ""
            self._text_element, self._open_svgs = "", []
        elif name == "svg" and opens:
            self._open_svgs.append(len(self._current.mended))
        elif name == "svg" and closes:
            del self._open_svgs[-1:]
        elif not self.items and (name == "channel" or not self._around):
            self._around[tag["name"]] = mended
            if closes:
                del self._around[tag["name"]]
        yield tag[0], mended
        if name == self._item_name and not opens:
            self._current = self.rest

    def _section(self, opener: str, start: int) -> tuple[int, str]:
        """Where a CDATA section, comment or instruction ends, and its mended form.

        One that was never closed ends at another's closer, which may even be well-formed. It gives
        itself away by running over into the next item, or out of its element into another section.
        """
        closer = _CLOSERS[opener]
        end = self._next(re.escape(closer), start)
        item_tag = self._next(rf"</?{_ITEM}[\s>]", start)
        element_end = self._next(
            rf"</{re.escape(self._text_element or self._last_tag)}\s*>\s*<", start
        )
        runs_over = item_tag == self._next(rf"</{_ITEM}\s*>\s*<{_ITEM}[\s>]", start) < end
        next_opener = self._next(re.escape(opener), start)
        # CDATA may quote anything, but a closer that is not its own has an opener.
        runs_over &= opener != _CDATA or next_opener < end
        runs_out = not self.is_well_formed and element_end < next_opener < end
        if end < len(self._text) and not runs_over and not runs_out:
            return end + len(closer), opener + self._text[start:end] + closer
        self.has_runaway = True
        if opener == _CDATA and element_end < item_tag:
            return element_end, opener + self._text[start:element_end] + closer
        return start, "" if opener == _CDATA else escape(opener)

    def _next(self, pattern: str, start: int) -> int:
        """Where a pattern is next found, or the text's length. No stretch is searched twice."""
        if self._found.get(pattern, -1) < start:
            found = re.compile(pattern, re.IGNORECASE).search(self._text, start)
            self._found[pattern] = found.start() if found else len(self._text)
        return self._found[pattern]

    def _with_references(self, text: str) -> str:
        """The text with only those references that XML knows. HTML's are decoded."""
        return _AMPERSAND.sub(self._reference, text) if "&" in text else text

    def _reference(self, found: re.Match[str]) -> str:
        name, after = found["name"], found["next"]
        if found["numbers"]:
            text = decode_entities(re.sub(r"(?<=\w)(?![\w;])", ";", found[0]))
            return escape(without_controls(text), {'"': "&quot;", "'": "&apos;"})
        if name in self._entities and after == ";":
            return str(self._entities[name])
        is_entity = name in name2codepoint and after != "="
        return escape(chr(name2codepoint[name]) if is_entity else found[0])
