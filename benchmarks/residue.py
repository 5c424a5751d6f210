"""Markup and repetition that are left in a corpus, measured without newsmill's code.

python benchmarks/residue.py CORPUS ARTICLES [--show N]

ARTICLES is the folder of JSON Lines files, plain or compressed, that the corpus was made from.
Documents are matched to its rows by `id`.
"""

import argparse
import html
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from html.entities import html5
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

RUN = 30
FIELDS = ("title", "description", "content")
ELEMENTS = (
    "a|abbr|article|aside|audio|b|blockquote|body|br|button|center|cite|code|dd|del|div|dl|dt|em"
    "|embed|figcaption|figure|font|footer|form|h[1-6]|head|header|hr|html|i|iframe|img|input|ins|li"
    "|link|meta|nav|noscript|object|ol|p|param|picture|pre|rp|rt|ruby|s|script|section|small|source"
    "|span|strong|style|sub|sup|svg|table|tbody|td|th|thead|time|title|tr|u|ul|video"
)
# A known tag, any closing tag, a tag cut off or without its brackets, a comment, an entity.
RESIDUE = re.compile(
    rf"""<(?:{ELEMENTS})(?: ?/?>|\s+[\w-]+=)|</[a-z][\w:-]*>|<!--|<!\[CDATA\["""
    r"""|\b(?:a href|img src|(?:p|div|span) (?:class|style))=["']|&#x?[0-9a-f]+;|&(\w+;)""",
    re.IGNORECASE,
)
QUOTED_CODE = re.compile(r"<(pre|code|tt|kbd|samp)\b.*?</\1>", re.IGNORECASE | re.DOTALL)
TAG = re.compile(r"</?[a-zA-Z][^<>]*>")

WITH_ANY = "hold a tag or an entity"
OUTSIDE_CODE = "... that the source does not mark as code"
REPEATING = f"repeat a run of {RUN} characters that two fields held"
IN_BODY = "... description and content"
WHOLE_TITLE = "... the whole title and the body"
TITLE_WORDS = "... the title, and a different sentence of the body"


def documents(corpus: Path) -> Iterator[dict[str, str]]:
    for shard in json.loads((corpus / "manifest.json").read_text(encoding="utf-8"))["shards"]:
        path = corpus / shard["documents"]["path"]
        yield from pq.read_table(path, columns=["id", "lang", "text"]).to_pylist()


def source_fields(folder: Path) -> dict[str, list[str]]:
    fields = {}
    for path in sorted(folder.glob("*.jsonl*")):
        for line in pa.input_stream(path).read().splitlines():
            row = json.loads(line)
            fields[str(row["id"])] = [row.get(name) or "" for name in FIELDS]
    return fields


def without_tags(markup: str) -> str:
    return html.unescape(TAG.sub("", markup))


def squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def residue(text: str, fields: list[str]) -> Iterator[tuple[str, str]]:
    if not any(sign in text for sign in "<&="):
        return
    found = [each for each in RESIDUE.finditer(text) if not each[1] or each[1] in html5]
    if not found:
        return
    yield WITH_ANY, found[0][0]
    blocks = (block[0] for field in fields for block in QUOTED_CODE.finditer(field))
    code = squeezed(" ".join(map(without_tags, blocks)))
    for each in found:
        if squeezed(each[0]) not in code:
            yield OUTSIDE_CODE, text[max(0, each.start() - 40) : each.end() + 40]
            return


def repetition(text: str, fields: list[str]) -> Iterator[tuple[str, str]]:
    """A run counts if the text has it more often than any one field. Width and spacing aside."""
    text = squeezed(text)
    title, description, content = plain = [squeezed(without_tags(field)) for field in fields]
    runs = {
        each[at : at + RUN] for each in (title, description) for at in range(len(each) - RUN + 1)
    }
    repeated = sorted(
        run
        for run in runs
        if (times := text.count(run)) > 1
        and sum(run in field for field in plain) > 1
        and times > max(field.count(run) for field in plain)
    )
    if not repeated:
        return
    yield REPEATING, repeated[0]
    if in_body := [run for run in repeated if run not in title]:
        yield IN_BODY, in_body[0]
    elif title in description or title in content:
        yield WHOLE_TITLE, title
    else:
        yield TITLE_WORDS, title


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--show", type=int, default=0, help="examples of each finding")
    arguments = parser.parse_args()
    sources = source_fields(arguments.articles)
    findings: dict[str, list[str]] = defaultdict(list)
    total = japanese = 0
    for document in documents(arguments.corpus):
        text, fields = document["text"], sources[document["id"]]
        found = list(residue(text, fields))
        total += 1
        if document["lang"] == "ja":
            japanese += 1
            found += repetition(text, fields)
        for kind, example in found:
            findings[kind].append(f"{document['id']} {example!r}")
    for name, count, kinds in (
        ("documents", total, (WITH_ANY, OUTSIDE_CODE)),
        ("Japanese documents", japanese, (REPEATING, IN_BODY, WHOLE_TITLE, TITLE_WORDS)),
    ):
        print(f"Of {count:,} {name}:")
        for kind in kinds:
            hits = len(findings[kind])
            print(f"{hits:8,} {kind}" + (f" (1 in {count // hits:,})" if hits else ""))
            if kind.startswith("..."):
                for example in findings[kind][: arguments.show]:
                    print(f"{'':13}{example}")


if __name__ == "__main__":
    main()
