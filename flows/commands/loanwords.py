"""`newsmill loanwords`."""

from typing import Annotated

import typer

from newsmill.flows.commands.lists import ListOptions
from newsmill.flows.commands.options import Format
from newsmill.flows.commands.tokenizer import TEXTS_HELP, Pattern, Tokenizer
from newsmill.sql.output import OutputFormat

app = typer.Typer()

Folder = Annotated[str, typer.Argument(metavar="FOLDER", help="What `loanwords build` wrote.")]
File = Annotated[str, typer.Argument(metavar="[FILE]", help="UTF-8 text; - is standard input.")]
Field = Annotated[
    str | None, typer.Option(metavar="NAME", help="The input is JSON Lines: change this field.")
]


@app.command(cls=ListOptions)
def build(
    tokenizer: Tokenizer,
    dictionary: Annotated[
        list[str], typer.Option(metavar="FILE...", help="EDICT, or a TSV of Japanese and English.")
    ],
    on: Annotated[list[str], typer.Option(metavar="CORPUS_OR_FILES...", help=TEXTS_HELP)],
    out: Annotated[str, typer.Option(metavar="FOLDER", help="A new or empty folder.")],
    katakana_only: Annotated[
        bool, typer.Option("--katakana-only", help="Take no other nouns from EDICT.")
    ] = False,
    max_chars: Annotated[
        int, typer.Option(metavar="N", min=1, help="How much text to try the words on.")
    ] = 20_000_000,
    output: Format = OutputFormat.TABLE,
    pattern: Pattern = None,
) -> None:
    """Write the words that save tokens, and the tokenizer with their markers."""
    from newsmill.flows import loanwords

    loanwords.build(tokenizer, pattern, dictionary, katakana_only, on, out, max_chars, output)


@app.command()
def apply(folder: Folder, file: File = "-", field: Field = None) -> None:
    """Replace loanwords by their English, where that saves tokens."""
    from newsmill.flows import loanwords

    loanwords.rewrite(loanwords.Loanwords(folder).apply, file, field)


@app.command()
def restore(folder: Folder, file: File = "-", field: Field = None) -> None:
    """Give back exactly the text that `apply` was given."""
    from newsmill.flows import loanwords

    loanwords.rewrite(loanwords.Loanwords(folder).restore, file, field)
