"""`newsmill diff`."""

from typing import Annotated

import typer

from newsmill.sql.output import OutputFormat

app = typer.Typer()

_CORPUS = "DIR[@VERSION]"


@app.command()
def diff(
    before: Annotated[str, typer.Argument(metavar=_CORPUS, help="The earlier one, as corpus@1.")],
    after: Annotated[str, typer.Argument(metavar=_CORPUS, help="The later one.")],
    output: Annotated[
        OutputFormat,
        typer.Option("--format", help="csv and json list every document that differs."),
    ] = OutputFormat.TABLE,
) -> None:
    """Compare two versions or corpora: the documents that were added, are gone or changed."""
    from newsmill.sql.diff import print_diff

    print_diff(before, after, output)
