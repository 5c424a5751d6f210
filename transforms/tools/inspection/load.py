"""From a TOKENIZER argument to a tokenizer. A file is known by its content, not by its name."""

import os
import re
from collections.abc import Callable

from newsmill.transforms.base import storage
from newsmill.transforms.base.extras import require
from newsmill.transforms.corpus.files import checked_path
from newsmill.transforms.corpus.manifest import MANIFEST, read_manifest
from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.inspection import hub
from newsmill.transforms.tools.inspection.formats.tokenizer import FileTokenizer

_FILE_NAMES = ("tokenizer.json", "tokenizer.model", "spiece.model")
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"')
_RANK_LINE = re.compile(rb"[A-Za-z0-9+/=]+ \d+\r?\n")
# The largest in use have some 30 MB; this keeps a model's weights out of memory.
_MAX_BYTES = 500 << 20
_KINDS = (
    "Name a corpus folder, a SentencePiece model, a tokenizer.json, a tiktoken rank file, "
    "or a Hugging Face name such as openai-community/gpt2."
)


def load_tokenizer(
    argument: str, pattern: str | None = None, say: Callable[[str], None] = lambda _: None
) -> FileTokenizer:
    """Load a tokenizer from a file, a folder or a Hugging Face name.

    `pattern` splits text for a rank file. `say` is told of a download.
    """
    path = storage.on_disk(argument)
    if argument and storage.is_folder(path):
        path = _file_in(path, argument)
    elif not storage.is_file(path):
        if not hub.is_name(argument):
            raise InputError(f"The tokenizer {argument} does not exist. {_KINDS}")
        path = hub.fetch(argument, _FILE_NAMES, say)
    try:
        return _parsed(path, pattern)
    except (InputError, OSError):
        raise
    # tokenizers raises nothing more particular.
    except Exception as error:
        cause = f" ({error})" if type(error) in (Exception, ValueError) else ""
        raise InputError(f"{argument} is damaged or no tokenizer{cause}. {_KINDS}") from None


def _file_in(folder: str, argument: str) -> str:
    for name in _FILE_NAMES:
        if storage.is_file(f"{folder}/{name}"):
            return f"{folder}/{name}"
    if storage.is_file(f"{folder}/{MANIFEST}"):
        return checked_path(folder, read_manifest(folder).tokenizer.model)
    raise InputError(
        f"The folder {argument} holds no corpus, and none of {', '.join(_FILE_NAMES)}. {_KINDS}"
    )


def _parsed(path: str, pattern: str | None) -> FileTokenizer:
    if not 0 < storage.size(path) <= _MAX_BYTES:
        raise ValueError(f"it has {storage.size(path):,} bytes")
    data = storage.read_bytes(path)
    if _JSON.match(data):
        require("tokenizers", "Reading a tokenizer.json", "tokenizers")
        from newsmill.transforms.tools.inspection.formats.tokenizer_json import (
            COMPANIONS,
            TokenizerJson,
        )

        beside = {name: f"{os.path.dirname(path)}/{name}" for name in COMPANIONS}
        found = {name: file for name, file in beside.items() if storage.is_file(file)}
        return TokenizerJson(data, {name: storage.read_bytes(found[name]) for name in found})
    if _RANK_LINE.match(data):
        require("tokenizers", "Reading a rank file", "tiktoken", "tokenizers")
        from newsmill.transforms.tools.inspection.formats.rank_file import RankFile

        return RankFile(data, pattern)
    from newsmill.transforms.tools.inspection.formats.sentencepiece_model import SentencePieceModel

    return SentencePieceModel(data)
