"""Cleaning the pieces of one part."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from newsmill.transforms.corpus.schemas import DROPPED
from newsmill.transforms.extract.article import Article, read_article
from newsmill.transforms.extract.pieces import Piece
from newsmill.transforms.extract.record import Record, Rejection, identify, read_record
from newsmill.transforms.extract.tally import Tally
from newsmill.transforms.settings import Settings
from newsmill.transforms.work.parts import ARTICLES, write_part
from newsmill.transforms.work.scratch import Scratch
from newsmill.transforms.work.slices import write_table

REJECTIONS = pa.schema([DROPPED.field(name) for name in Rejection._fields])


def clean_part(
    scratch: Scratch, settings: Settings, part: int, pieces: list[Piece]
) -> dict[str, Tally]:
    """Store the part's articles and rejections, and give a tally for each source."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    tables = []
    rejections = []
    for piece in pieces:
        articles: list[Article] = []
        tally = tallies[piece.source]
        for row in piece.rows():
            record = read_record(row, identify(row), settings.source)
            result = read_article(record, settings.split) if isinstance(record, Record) else record
            if isinstance(result, Article):
                articles.append(result)
            else:
                detail = ": ".join(filter(None, (piece.locate(row), result.detail)))
                result = result._replace(detail=detail)
                rejections.append(result)
            tally.count(row, result if isinstance(result, Rejection) else record)
        tables.append(_table(articles, ARTICLES))
    write_part(scratch, part, pa.concat_tables(tables))
    write_table(scratch.file("rejections", part), _table(rejections, REJECTIONS))
    return dict(tallies)


def _table(rows: Sequence[tuple[Any, ...]], schema: pa.Schema) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)), schema=schema) if rows else schema.empty_table()
