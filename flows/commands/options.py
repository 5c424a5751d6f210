"""Arguments that several commands take."""

from typing import Annotated

import typer

from newsmill.sql.output import OutputFormat

Corpus = Annotated[str, typer.Argument(metavar="DIR", help="A corpus folder.")]
Format = Annotated[OutputFormat, typer.Option("--format", help="How to print the rows.")]
# A list, or a second one would silently take the place of the first.
Where = Annotated[
    list[str] | None,
    typer.Option(
        "--where", metavar="COND", help="An SQL condition on documents. Of several, all must hold."
    ),
]


def one_condition(conditions: list[str] | None) -> str | None:
    if not conditions:
        return None
    return conditions[0] if len(conditions) == 1 else " AND ".join(f"({c})" for c in conditions)
