"""Arguments that several commands take."""

from typing import Annotated

import typer

from newsmill.sql.output import OutputFormat

Corpus = Annotated[str, typer.Argument(metavar="DIR", help="A corpus folder.")]
Format = Annotated[OutputFormat, typer.Option("--format", help="How to print the rows.")]
