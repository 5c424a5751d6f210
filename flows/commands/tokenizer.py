"""`newsmill tokenizer inspect`, `compare` and `count`."""

from typing import Annotated

import typer

from newsmill.flows.commands.lists import ListOptions
from newsmill.flows.commands.options import Format
from newsmill.sql.output import OutputFormat

app = typer.Typer()

_ANY_TOKENIZER = (
    "A corpus folder, a SentencePiece model, a tokenizer.json, a tiktoken rank file, "
    "or a Hugging Face name."
)
TEXTS_HELP = "A corpus folder, article files or text files."
Tokenizer = Annotated[str, typer.Argument(metavar="TOKENIZER", help=_ANY_TOKENIZER)]
Pattern = Annotated[
    str | None,
    typer.Option(metavar="REGEX", help="A rank file's split pattern.  [default: Llama 3's]"),
]


@app.command()
def inspect(
    tokenizer: Tokenizer,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The text, or - for standard input.")],
    output: Format = OutputFormat.TABLE,
    samples: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, max=10_000, help="Also draw N segmentations (SentencePiece only)."
        ),
    ] = 0,
    alpha: Annotated[
        float,
        typer.Option(min=0, max=1, help="For --samples: BPE's dropout, or Unigram's smoothing."),
    ] = 0.1,
    pattern: Pattern = None,
) -> None:
    """Show each token of a text, and flag what is wrong with it."""
    from newsmill.flows import inspection

    inspection.inspect_text(tokenizer, pattern, text, samples, alpha, output)


@app.command(cls=ListOptions)
def compare(
    tokenizers: Annotated[list[str], typer.Argument(metavar="TOKENIZER...", help=_ANY_TOKENIZER)],
    on: Annotated[
        list[str] | None, typer.Option(metavar="CORPUS_OR_FILES...", help=TEXTS_HELP)
    ] = None,
    parallel: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILES...", help="Translations, line by line: LANG=FILE, or a folder."
        ),
    ] = None,
    max_chars: Annotated[
        int, typer.Option(metavar="N", min=1, help="The size of each language's sample.")
    ] = 300_000,
    report: Annotated[
        str | None, typer.Option(metavar="FILE", help="Also write a page: .html or .md.")
    ] = None,
    output: Format = OutputFormat.TABLE,
    pattern: Pattern = None,
) -> None:
    """Measure tokenizers side by side, by language."""
    from newsmill.flows import inspection

    inspection.compare_tokenizers(
        tokenizers, pattern, on or [], parallel or [], max_chars, report, output
    )


@app.command()
def count(
    tokenizer: Tokenizer,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help=f"{TEXTS_HELP} - is standard input.")
    ],
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Fail if a text has more tokens.")
    ] = None,
    lines: Annotated[
        bool, typer.Option("--lines", help="Count each line of a text file by itself.")
    ] = False,
    output: Format = OutputFormat.TABLE,
    pattern: Pattern = None,
) -> None:
    """Count each text's tokens, and check that they fit."""
    from newsmill.flows import inspection

    inspection.count_tokens(tokenizer, pattern, files, limit, lines, output)
