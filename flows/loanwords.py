"""What `newsmill loanwords build`, `apply` and `restore` do."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from tempfile import TemporaryDirectory

from newsmill.flows.inspection import say
from newsmill.sql.output import OutputFormat, write_rows
from newsmill.sql.report.figures import counted
from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError
from newsmill.transforms.loanwords import Loanwords as Loanwords
from newsmill.transforms.stages.tokenizer.words import require_analyser
from newsmill.transforms.tools.inspection.formats.tokenizer import Tokenizer
from newsmill.transforms.tools.inspection.load import load_tokenizer
from newsmill.transforms.tools.inspection.texts import plain
from newsmill.transforms.tools.inspection.texts.read import read_texts
from newsmill.transforms.tools.inspection.texts.sample import sample_texts
from newsmill.transforms.tools.inspection.texts.text import Text
from newsmill.transforms.tools.loanwords.build import select_entries
from newsmill.transforms.tools.loanwords.dictionary import MARKERS
from newsmill.transforms.tools.loanwords.edict import CREDIT
from newsmill.transforms.tools.loanwords.folder import DICTIONARY
from newsmill.transforms.tools.loanwords.savings import Saving, measure_savings
from newsmill.transforms.tools.loanwords.tsv import as_tsv
from newsmill.transforms.tools.loanwords.word_lists import read_word_lists

_HELD_OUT_ONE_IN = 16
_MEASURED_TEXTS = 3_000
_TEXTS_BETWEEN_LINES = 10_000


def build(
    name: str,
    pattern: str | None,
    dictionaries: Sequence[str],
    katakana_only: bool,
    on: Sequence[str],
    out: str,
    max_chars: int,
    output: OutputFormat,
) -> None:
    require_analyser("Finding loanwords")
    folder = storage.on_disk(out)
    if storage.is_file(folder) or storage.names_in(folder):
        raise InputError(
            f"{out} is in use. Name a new or empty folder: text can be restored only with the "
            "dictionary that shortened it, so none is overwritten."
        )
    lists = read_word_lists(dictionaries, katakana_only)
    original = load_tokenizer(name, pattern, say)
    files = original.extended(MARKERS)
    extended = _loaded(files)
    texts = read_texts(on, by_line=True, splits=[["train", "val"]], only_lang="ja")
    samples = sample_texts(texts, max_chars, _purpose)
    training, held_out = samples.get("train", []), samples.get("val", [])[:_MEASURED_TEXTS]
    if not training:
        training, held_out = held_out, []
    if not training:
        raise InputError(f"There is no Japanese text in {', '.join(on)}.")

    entries, seen, unused = select_entries(lists, _with_progress(training), extended)
    if not (n_words := sum(bool(entry.english) for entry in entries)):
        raise InputError(
            f"No word saves tokens with {name}: it spells Japanese well enough, or does not give "
            "back the spaces around a marker. Nothing was written."
        )
    if unused:
        say(f"Left out, as they save nothing: {', '.join(unused)}")
    # The dictionary comes last, as it is what makes the folder usable.
    files[DICTIONARY] = as_tsv(entries, seen, [CREDIT] if lists.edict.words else [])
    for file, data in files.items():
        storage.write_bytes(f"{folder}/{file}", data, durable=True)
    ids = ", ".join(f"{marker} is {extended.encode(marker)[-1]}" for marker in MARKERS)
    say(f"Wrote {counted(n_words, 'word')} and the tokenizer to {out}. {ids}.")

    say("Saving on held-out texts:" if held_out else "Too few texts to hold any out and measure.")
    savings = measure_savings(held_out, original.encode, Loanwords(folder).encode)
    rows = [(*each, round(100 * each.share, 2)) for each in savings]
    if rows or output != OutputFormat.TABLE:
        write_rows(sys.stdout, output, [*Saving._fields, "percent_saved"], rows)


def _loaded(files: dict[str, bytes]) -> Tokenizer:
    """From its files, so that what is measured is what the user gets."""
    with TemporaryDirectory(prefix="newsmill-") as folder:
        for name, data in files.items():
            storage.write_bytes(f"{folder}/{name}", data)
        return load_tokenizer(folder)


def _with_progress(texts: Sequence[str]) -> Iterator[str]:
    for done, text in enumerate(texts):
        if done % _TEXTS_BETWEEN_LINES == 0:
            say(f"Finding words: {done:,} of {counted(len(texts), 'text')}")
        yield text
    say("Trying each word among its neighbours")


def _purpose(text: Text) -> str:
    return text.split or ("train" if text.key[-1] % _HELD_OUT_ONE_IN else "val")


def rewrite(change: Callable[[str], str], path: str, field: str | None) -> None:
    # Bytes, so that line ends stay as they are.
    out = sys.stdout.buffer
    if field is None:
        for line in plain.read_lines(path):
            out.write(change(line).encode())
    else:
        for _, record in plain.read_objects(path, field):
            record[field] = record[field] and change(record[field])
            out.write(json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace"))
            out.write(b"\n")
    out.flush()
