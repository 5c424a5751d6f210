"""A page as one HTML file, with no script and nothing to fetch."""

import re
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from newsmill.sql.output import printable
from newsmill.sql.report.figures import share
from newsmill.sql.report.page import Code, Page, Text, parts

# In an English page a browser would draw these with Chinese glyphs.
_JAPANESE = re.compile(
    "[\u2e80-\u30ff\u31f0-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U000323af]+"
)


def as_html(page: Page) -> str:
    environment = Environment(
        loader=PackageLoader("newsmill.sql.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(text=_text, plain=printable, share=share, anchor=_anchor)
    style = files("newsmill.sql.report").joinpath("templates/page.css").read_text("utf-8")
    return environment.get_template("page.html.jinja").render(page=page, style=Markup(style))


def _text(text: Text) -> Markup:
    return Markup().join(map(_part, parts(text)))


def _part(part: str) -> Markup:
    tagged = Markup(_JAPANESE.sub(r'<span lang="ja">\g<0></span>', str(escape(printable(part)))))
    return Markup("<code>{}</code>").format(tagged) if isinstance(part, Code) else tagged


def _anchor(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))
