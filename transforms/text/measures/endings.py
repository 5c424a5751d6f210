"""How a text and its lines end: with a sentence, or cut off."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newsmill.transforms.base.columns.lines import Lines
from newsmill.transforms.base.columns.texts import Flags, matching
from newsmill.transforms.text.measures.characters import Shares

_SENTENCE_END = r"""(?:[.!?…。！？．][ "'”“’»«)）\]]{0,3}|[」』])\n*$"""
_CUT_MARK = r"(?:[\[(（] ?(?:\.{2,}|…+) ?[\])）]\.?|\[\+\d+ chars\])$"
_ELLIPSIS = r"(?:\.{2,}|[…‥]\.?|[・･．]{2,})$"
_IN_A_CLAUSE = (
    r"(?:[,、，]| (?:the|an?|of|and|or|that|der|die|das|den|dem|eine[mnrs]?|und|oder|im|für|von"
    r"|le|la|les|une?|de|du|des|et|que|qui|à|aux?)|[a-z] [ldLD]['’]|を)$"
)
# One line of some sentences and the start of another, in the case and length of running text.
_IN_A_SENTENCE = (
    r"^[^\n]*\n(?:[^\n]* \p{Ll}{4,}[.!?] \p{Lu}(?:[^\n.!?:+]* \p{Ll}+){6}"
    r"|[^\n]*。[^\n。！？：]{8}[^\n。！？：]*[\p{Han}\p{Katakana}がのにはともでー])$"
)

# What stands in for the rest of a story, among the passages that a text has lost.
STANDS_FOR_THE_REST = (
    r"(?i)(?:continue|keep) reading|read (?:the )?(?:full|rest)|^\W*read more[^:]*$"
    r"|(?:for|to) (?:our |paid |paying |premium )?(?:subscribers|members)"
    r"|subscribe to (?:read|unlock)|weiterlesen|weiterzulesen|mehr lesen|^\W*mehr\W*$"
    r"|(?:artikel|beitrag) lesen|(?:nur|exklusiv) (?:für|mit|im) \S*abo|bereits ein \S*abo"
    r"|lire la suite|continuer la lecture|réservée? (?:aux|à nos) abonnés|il vous reste .*à lire"
    r"|続きを(?:読|み|見)|続きはこちら|もっと(?:読む|見る)|全文を読む|会員限定|有料(?:記事|会員)"
)


def are_cut_off(texts: pa.Array, has_body: Flags, is_short: Flags) -> Flags:
    r"""Which texts end with the mark of a cut, or have a body that stops within a sentence.

    An ellipsis counts only in a short text: in a long one it is mostly the writer's.

    >>> texts = ["Pier\nIt will […]", "Pier\nIt is open to the", "Pier\nIt is open", "雪\n朝から、"]
    >>> are_cut_off(pa.array(texts), *np.ones((2, 4), bool)).tolist()
    [True, True, False, True]
    """
    is_open = has_body & ~matching(texts, _SENTENCE_END)
    unended = texts.filter(is_open)
    is_open[is_open] = matching(unended, _IN_A_CLAUSE) | matching(unended, _IN_A_SENTENCE)
    return is_open | matching(texts, _CUT_MARK) | (is_short & matching(texts, _ELLIPSIS))


def prose_shares(texts: pa.Array, has_title: Flags) -> Shares:
    r"""The share of each text's bytes, its headline aside, in lines that end as a sentence does.

    >>> texts = pa.array(["Pier\nIt is open.", "Pier\nHome\nDone."])
    >>> prose_shares(texts, np.ones(2, bool)).tolist()
    [1.0, 0.5]
    """
    lines = Lines.of(texts)
    sizes, is_prose = np.array(pc.binary_length(lines.texts)), matching(lines.texts, _SENTENCE_END)
    firsts = lines.starts[:-1][has_title & (np.diff(lines.starts) > 0)]
    sizes[firsts] *= is_prose[firsts]
    prose, body = (
        np.diff(np.append(0, each.cumsum())[lines.starts]) for each in (sizes * is_prose, sizes)
    )
    return np.array(prose / np.maximum(1, body))
