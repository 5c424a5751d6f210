"""Parallel text: a file for each language, with the same sentence on the same line."""

import os
from collections.abc import Iterator, Sequence

from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.inspection.texts.plain import bare_lines
from newsmill.transforms.tools.inspection.texts.text import labelled, language_in_name

_NAMING = "Name each file as LANG=FILE, or like news.en.txt and news.jpn.txt."


def read_parallel(arguments: Sequence[str]) -> dict[str, list[str]]:
    """Each language's lines, without those that are blank in any language."""
    lines: dict[str, list[str]] = {}
    for lang, path in _files(arguments):
        if lang in lines:
            raise InputError(f"--parallel has two files for {lang}; the second is {path}.")
        lines[lang] = bare_lines(path)
    if "en" not in lines or len(lines) < 2:
        raise InputError(f"--parallel needs English and another language. {_NAMING}")
    if len({len(each) for each in lines.values()}) > 1:
        counts = ", ".join(f"{lang} has {len(each):,}" for lang, each in lines.items())
        raise InputError(f"Parallel files need the same number of lines, but {counts}.")
    whole = [row for row in zip(*lines.values(), strict=True) if all(map(str.strip, row))]
    if not whole:
        raise InputError("The parallel files have no line with text in every language.")
    return {lang: [row[index] for row in whole] for index, lang in enumerate(lines)}


def _files(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    for lang, path in map(labelled, arguments):
        if os.path.isdir(folder := storage.on_disk(path)):
            for name in storage.names_in(folder):
                if named := language_in_name(name):
                    yield named, os.path.join(path, name)
        elif lang := lang or language_in_name(path):
            yield lang, path
        else:
            raise InputError(f"The language of {path} is not in its name. {_NAMING}")
