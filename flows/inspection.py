"""What `newsmill tokenizer inspect`, `compare` and `count` do."""

import math
import os
import sys
from collections.abc import Iterator, Sequence

from newsmill.sql.inspection.comparison import write_comparison
from newsmill.sql.inspection.page import comparison_page
from newsmill.sql.inspection.tokens import write_inspections
from newsmill.sql.output import OutputFormat, printable, write_rows
from newsmill.sql.report.figures import counted
from newsmill.sql.report.html import as_html
from newsmill.sql.report.markdown import as_markdown
from newsmill.transforms.base import storage
from newsmill.transforms.errors import InputError, NewsmillError
from newsmill.transforms.tools.inspection.compare import compare
from newsmill.transforms.tools.inspection.formats.baselines import baselines
from newsmill.transforms.tools.inspection.formats.sentencepiece_model import SentencePieceModel
from newsmill.transforms.tools.inspection.inspect import inspect
from newsmill.transforms.tools.inspection.load import load_tokenizer
from newsmill.transforms.tools.inspection.texts import plain
from newsmill.transforms.tools.inspection.texts.parallel import read_parallel
from newsmill.transforms.tools.inspection.texts.read import read_texts
from newsmill.transforms.tools.inspection.texts.sample import sample_texts

_PAGES = {".html": as_html, ".md": as_markdown}
# A corpus's own tokenizer has not been trained on `val`, and `test` is kept for the model.
_FAIREST_SPLITS = (["val"], ["train"], ["test"])


def say(line: str) -> None:
    print(printable(line), file=sys.stderr)


def inspect_text(
    name: str, pattern: str | None, text: str, samples: int, alpha: float, output: OutputFormat
) -> None:
    tokenizer = load_tokenizer(name, pattern, say)
    text = plain.read_whole(text) if text == plain.STANDARD_INPUT else text
    plain.check_characters(text, "TEXT")
    found = [inspect(tokenizer, text)]
    if samples:
        if not isinstance(tokenizer, SentencePieceModel):
            raise InputError(f"--samples needs a corpus or a SentencePiece model, not {name}.")
        if math.isnan(alpha):
            raise InputError("--alpha must be a number from 0 to 1.")
        drawn = (tokenizer.sampled_tokens(text, alpha) for _ in range(samples))
        found += [inspect(tokenizer, text, tokens) for tokens in drawn]
    write_inspections(sys.stdout, output, found)


def compare_tokenizers(
    names: Sequence[str],
    pattern: str | None,
    on: Sequence[str],
    parallel_files: Sequence[str],
    max_chars: int,
    report: str | None,
    output: OutputFormat,
) -> None:
    if not on and not parallel_files:
        raise InputError("Name the texts to compare on: --on CORPUS_OR_FILES, or --parallel FILES.")
    render = _PAGES.get(os.path.splitext(report or "")[1].lower())
    if report is not None and not render:
        raise InputError(f"--report takes a name that ends in .html or .md, not {report}.")
    report_path = storage.on_disk(report) if report else ""
    parallel = read_parallel(parallel_files) if parallel_files else {}
    simple = baselines()
    tokenizers = {
        f"./{name}" if name in simple else name: load_tokenizer(name, pattern, say)
        for name in names
    }
    samples = sample_texts(read_texts(on, by_line=True, splits=_FAIREST_SPLITS), max_chars)
    if on and not samples:
        raise InputError(f"There is no text in {', '.join(on)}.")
    rows = compare({**tokenizers, **simple}, samples, parallel, say)
    write_comparison(sys.stdout, output, rows)
    if report and render:
        page = render(comparison_page(rows, tokenizers, parallel | samples))
        storage.write_bytes(report_path, page.encode())
        say(f"Wrote {report}")


def count_tokens(
    name: str,
    pattern: str | None,
    files: Sequence[str],
    limit: int | None,
    by_line: bool,
    output: OutputFormat,
) -> None:
    tokenizer = load_tokenizer(name, pattern, say)
    special = tokenizer.special_tokens
    texts = total = too_long = 0
    # Only the first are kept, as there may be millions. The rows name them all.
    named: list[str] = []

    def rows() -> Iterator[Sequence[object]]:
        nonlocal texts, total, too_long
        for text in read_texts(files, by_line=by_line):
            content = text.read()
            tokens = len(tokenizer.encode(content))
            texts, total = texts + 1, total + tokens
            fits = limit is None or tokens + special <= limit
            too_long += not fits
            if not fits and len(named) < 100:
                named.append(f"  {printable(text.name)}: {tokens + special:,}")
            yield (text.name, len(content), tokens, *[fits] * (limit is not None))

    columns = ["name", "characters", "tokens", *["fits"] * (limit is not None)]
    write_rows(sys.stdout, output, columns, rows())
    sys.stdout.flush()
    added = f"; the tokenizer puts {special} more around each text" if special else ""
    say(f"{counted(total, 'token')} in {counted(texts, 'text')}{added}.")
    if too_long:
        rest = too_long - len(named)
        named += [f"  and {rest:,} more, in the rows whose `fits` is false"] * bool(rest)
        head = f"{counted(too_long, 'text')} would not fit in {limit:,} tokens:"
        raise NewsmillError("\n".join([head, *named]))
