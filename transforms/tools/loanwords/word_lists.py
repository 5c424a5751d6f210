"""The files that `build` takes its words from."""

import gzip
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.loanwords.dictionary import Entry
from newsmill.transforms.tools.loanwords.edict import Edict, is_edict_line
from newsmill.transforms.tools.loanwords.tsv import parse_tsv


class WordLists(NamedTuple):
    """The user's own entries and EDICT's words. Where both have a word, the user's wins."""

    own: dict[str, Entry]
    edict: Edict


def read_word_lists(paths: Sequence[str], katakana_only: bool = False) -> WordLists:
    own: dict[str, Entry] = {}
    edict_lines = []
    for path in paths:
        lines = _lines(path)
        if is_edict_line(next((line for line in lines[1:] + lines[:1] if line), "")):
            edict_lines += lines
        else:
            own |= {entry.japanese: entry for entry in parse_tsv(lines, path)}
    lists = WordLists(own, Edict(edict_lines, katakana_only))
    if not own and not lists.edict.words:
        raise InputError(f"There is no word in {', '.join(paths)}.")
    return lists


def _lines(path: str) -> list[str]:
    if not storage.is_file(full := storage.on_disk(path)):
        raise InputError(
            f"The dictionary {path} does not exist. Name a TSV file, or EDICT, which Debian's "
            "package edict installs as /usr/share/edict/edict."
        )
    data = storage.read_bytes(full)
    with suppress(OSError, EOFError, zlib.error):
        data = gzip.decompress(data)
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8-sig").splitlines()
    with suppress(UnicodeDecodeError):
        return data.decode("euc_jp").splitlines()
    raise InputError(f"{path} is neither UTF-8 nor EUC-JP text. Save it as UTF-8.")
