"""What the pieces are made of, and which of them a model would hardly see."""

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt

from newsmill.sql.report.facts.corpus import Corpus
from newsmill.sql.report.facts.piece_use import RARE_BELOW
from newsmill.sql.report.figures import counted, share
from newsmill.sql.report.page import (
    Bar,
    BarChart,
    Block,
    Code,
    Heading,
    Note,
    Paragraph,
    Table,
    Token,
    Tokens,
)

_KINDS = {
    "latin": "Latin",
    "kanji": "kanji only",
    "kanji_kana": "kanji with kana",
    "kana": "kana only",
    "byte": "bytes",
    "digit": "digits",
    "other": "other",
    "special": "special",
}
_SHOWN = 60
_UNUSED = "FROM vocab ANTI JOIN (SELECT unnest(input_ids) AS id FROM documents) USING (id)"


def vocabulary(corpus: Corpus) -> Iterator[Block]:
    uses, size = corpus.piece_use.in_corpus, len(corpus.vocab)
    groups = {name: uses[corpus.kinds == kind] for kind, name in _KINDS.items()}
    bars = [Bar(name, [len(own)], share(len(own), size)) for name, own in groups.items()]
    yield BarChart("Pieces by kind", bars)
    rows = [
        [
            name,
            f"{len(own):,}",
            share(int(own.sum()), int(uses.sum())),
            f"{(own == 0).sum():,}",
            f"{_is_rare(own).sum():,}",
        ]
        for name, own in (groups | {"all": uses}).items()
    ]
    header = ["kind", "pieces", "share of the tokens", "never used", "hardly used"]
    yield Table(header, rows, marked=[len(groups)])
    yield from _glitch_tokens(corpus)


def _is_rare(uses: npt.NDArray[np.int64]) -> npt.NDArray[np.bool_]:
    return (uses > 0) & (uses < RARE_BELOW)


def _glitch_tokens(corpus: Corpus) -> Iterator[Block]:
    uses, ordinary = corpus.piece_use.in_corpus, corpus.is_ordinary
    never, rare = (np.flatnonzero(ordinary & found) for found in (uses == 0, _is_rare(uses)))
    held_out = int((ordinary & (uses > 0) & (corpus.piece_use.in_train == 0)).sum())
    yield Heading("Pieces that would become glitch tokens")
    yield Paragraph(
        "A model cannot learn a piece that it hardly sees, and may act oddly when a prompt holds "
        f"one. Bytes and special pieces aside, the corpus never uses {counted(len(never), 'piece')}"
        f", and hardly uses {len(rare):,} (1 to {RARE_BELOW - 1} times)."
        + (f" Training would also miss {held_out:,} found only in val or test." if held_out else "")
    )
    for name, ids in (("Never used", never), ("Hardly used", rare)):
        # Evenly spaced, since neighbouring ids are of one sort.
        shown = ids[np.linspace(0, len(ids) - 1, min(len(ids), _SHOWN), dtype=int)].tolist()
        tokens = [
            Token(corpus.model.IdToPiece(each), hint=f"id {each}, {counted(uses[each], 'use')}")
            for each in shown
        ]
        if tokens:
            yield Tokens(f"{name} ({len(tokens)} of {len(ids):,})", tokens, apart=True)
    if len(never):
        yield Note(["To list all unused pieces: ", Code(f'newsmill sql DIR "{_UNUSED}"')])
