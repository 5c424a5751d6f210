"""Cleaning the pieces of one part."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from newsmill.transforms.corpus.schemas import DROPPED
from newsmill.transforms.extract.article import Article, Rejection, read_article
from newsmill.transforms.extract.pieces import Piece
from newsmill.transforms.extract.tally import Tally
from newsmill.transforms.settings import SplitSettings
from newsmill.transforms.work.parts import ARTICLES, write_part
from newsmill.transforms.work.scratch import Scratch
from newsmill.transforms.work.slices import write_table

REJECTIONS = pa.schema([DROPPED.field(name) for name in Rejection._fields])


def clean_part(
    scratch: Scratch, shares: SplitSettings, part: int, pieces: list[Piece]
) -> dict[str, Tally]:
    """Store the part's articles and rejections, and give a tally for each source."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    tables = []
    rejections = []
    for piece in pieces:
        articles: list[Article] = []
        tally = tallies[piece.source]
        for row in piece.rows():
            result = read_article(row, shares)
            if isinstance(result, Article):
                articles.append(result)
            else:
                detail = ": ".join(filter(None, (piece.locate(row), result.detail)))
                result = result._replace(detail=detail)
                rejections.append(result)
            tally.count(row, result)
        tables.append(_table(articles, ARTICLES))
    write_part(scratch, part, pa.concat_tables(tables))
    write_table(scratch.file("rejections", part), _table(rejections, REJECTIONS))
    return dict(tallies)


def _table(rows: Sequence[tuple[Any, ...]], schema: pa.Schema) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)), schema=schema) if rows else schema.empty_table()
