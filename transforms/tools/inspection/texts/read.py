"""From arguments to texts."""

import glob
import os
from collections.abc import Collection, Iterator, Sequence

from newsmill.transforms.base import storage
from newsmill.transforms.corpus.files import checked_path
from newsmill.transforms.corpus.manifest import MANIFEST, read_manifest
from newsmill.transforms.corpus.splits import SPLITS
from newsmill.transforms.errors import InputError
from newsmill.transforms.text.languages import has_japanese
from newsmill.transforms.tools.inspection.texts import plain, records
from newsmill.transforms.tools.inspection.texts.text import (
    Text,
    labelled,
    language_in_name,
    verbatim,
)

_PLAIN_ENDINGS = (".txt", ".md")
# A shorter line is taken to be in the language of the one before.
_TELLING_LENGTH = 40


def read_texts(
    arguments: Sequence[str],
    *,
    by_line: bool,
    splits: Sequence[Collection[str]] = (SPLITS,),
    only_lang: str | None = None,
) -> Iterator[Text]:
    """The texts that the arguments name. A plain file is one, or with `by_line`, one a line.

    Of a corpus, each language gives the first group of `splits` in which it has documents.
    """
    # Every argument is checked before the first is read.
    paths = [(lang, path) for lang, each in map(labelled, arguments) for path in _expand(each)]
    for lang, path in paths:
        if _is_corpus(path):
            texts = _corpus_texts(storage.on_disk(path), splits, only_lang)
        elif records.holds_records(path):
            texts = records.read_records(path, lang)
        else:
            texts = _plain_texts(path, lang or language_in_name(path), by_line)
        yield from (text for text in texts if only_lang in (None, text.lang))


def _is_corpus(path: str) -> bool:
    return os.path.isfile(f"{path}/{MANIFEST}")


def _expand(argument: str) -> list[str]:
    # Texts are named by the path as it was given.
    path, full = os.path.expanduser(argument), storage.on_disk(argument)
    if path == plain.STANDARD_INPUT or _is_corpus(path):
        return [path]
    if os.path.isdir(path):
        names = (os.path.relpath(each, full) for each in storage.files_below(full))
        below = [os.path.join(path, name) for name in names if "/." not in f"/{name}"]
        if files := [each for each in below if _is_plain(each) or records.holds_records(each)]:
            return files
        raise InputError(f"The folder {argument} holds no corpus, article file or .txt file.")
    if os.path.exists(path):
        return [path]
    if matches := sorted(glob.glob(path, recursive=True)):
        return list(dict.fromkeys(file for match in matches for file in _expand(match)))
    raise InputError(
        f"{argument} does not exist. Name a corpus folder, article files or text files."
    )


def _is_plain(path: str) -> bool:
    return path.lower().endswith(_PLAIN_ENDINGS)


def _corpus_texts(
    root: str, splits: Sequence[Collection[str]], only_lang: str | None
) -> Iterator[Text]:
    shards = [shard for shard in read_manifest(root).shards if shard.n_documents]
    for lang in sorted({shard.lang for shard in shards if only_lang in (None, shard.lang)}):
        own = [shard for shard in shards if shard.lang == lang]
        groups = ([shard for shard in own if shard.split in group] for group in splits)
        for shard in next((group for group in groups if group), []):
            path = checked_path(root, shard.documents)
            for row in records.parquet_rows(path, ["doc_id", "text"]):
                yield verbatim(row["doc_id"], lang, row["text"], shard.split)


def _plain_texts(path: str, lang: str | None, by_line: bool) -> Iterator[Text]:
    name = storage.readable_name(plain.name_of(path))
    if not by_line:
        yield verbatim(name, lang, plain.read_whole(path))
        return
    previous = None
    for number, line in enumerate(plain.read_lines(path), 1):
        if line := line.removesuffix("\n").removesuffix("\r"):
            is_telling = len(line) >= _TELLING_LENGTH or has_japanese(line)
            text = verbatim(
                f"{name}, line {number}", lang or (None if is_telling else previous), line
            )
            previous = text.lang
            yield text
