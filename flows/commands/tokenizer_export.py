"""`newsmill tokenizer export`."""

import sys
from typing import Annotated

import typer

from newsmill.flows.commands.options import Corpus
from newsmill.sql.output import printable
from newsmill.transforms.errors import InputError, NewsmillError

app = typer.Typer()


@app.command()
def export(
    corpus: Corpus,
    to: Annotated[str, typer.Option(metavar="FOLDER", help="Where to write the files.")],
) -> None:
    """Write the tokenizer for transformers.AutoTokenizer, and check its ids."""
    from newsmill.transforms.base.storage import absolute
    from newsmill.transforms.stages.tokenizer.huggingface import export as exporting

    if not to:
        raise InputError("--to is empty. Name a folder.")
    check = exporting.export_tokenizer(absolute(corpus), absolute(to))
    checked = f"{check.documents:,} {check.split} documents ({check.tokens:,} tokens)"
    if not check.differing:
        verdict = f"Its ids are SentencePiece's on all {checked}."
    else:
        verdict = (
            f"Its ids differ from SentencePiece's on {check.differing:,} of {checked}: "
            f"{100 * check.differing / check.documents:.3g}%. The first is {check.first_differing}."
        )
    if check.differing and check.other_class:
        raise NewsmillError(
            f"The config.json in {to} makes AutoTokenizer load the tokenizer as "
            f"{check.other_class}. {verdict}\n{exporting.LOAD_DIRECTLY}"
        )
    if check.differing and check.is_bpe:
        raise NewsmillError(
            f"The tokenizer in {to} is not exact. {verdict}\n"
            "Encode with SentencePiece and that folder's tokenizer.model."
        )
    print(f"Wrote {check.tokenizer} to {printable(to)}\n{verdict}")
    for pitfall in exporting.PITFALLS:
        print(f"Note: {pitfall}", file=sys.stderr)
