"""A page as one HTML file, with no script and nothing to fetch."""

import re
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from newsmill.sql.output import printable
from newsmill.sql.report.figures import share
from newsmill.sql.report.page import Code, Page, Struck, Text, parts
from newsmill.sql.report.plot import plotted

# In an English page a browser would draw these with Chinese glyphs.
_JAPANESE = re.compile(
    "[\u2e80-\u30ff\u31f0-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U000323af]+"
)
_OWN_HAN_GLYPHS = ("ja", "ko", "zh")


def as_html(page: Page) -> str:
    style = files("newsmill.sql.report").joinpath("templates/page.css").read_text("utf-8")
    return _template().render(page=page, style=Markup(style))


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("newsmill.sql.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        text=_text, lines=_lines, piece=_piece, plain=printable, share=share, anchor=_anchor
    )
    environment.globals["plotted"] = plotted
    return environment.get_template("page.html.jinja")


def _text(text: Text) -> Markup:
    return Markup().join(map(_part, parts(text)))


def _part(part: str) -> Markup:
    tagged = Markup(_JAPANESE.sub(r'<span lang="ja">\g<0></span>', str(escape(printable(part)))))
    return Markup("<code>{}</code>").format(tagged) if isinstance(part, Code) else tagged


def _in_language(text: str, lang: str) -> Markup:
    return escape(printable(text)) if lang.startswith(_OWN_HAN_GLYPHS) else _part(text)


def _lines(text: Text, lang: str) -> Markup:
    def shown(part: str) -> Markup:
        lines = Markup("\n").join(_in_language(line, lang) for line in part.split("\n"))
        return Markup("<del>{}</del>").format(lines) if isinstance(part, Struck) else lines

    return Markup().join(map(shown, parts(text)))


def _piece(piece: str, lang: str) -> Markup:
    return _in_language(piece, lang).replace("▁", Markup('<span class="space">▁</span>'))


def _anchor(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))
