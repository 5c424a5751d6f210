"""`newsmill sql` and `newsmill stats`."""

from typing import Annotated

import typer

from newsmill.flows.commands.options import Corpus, Format
from newsmill.sql.output import OutputFormat

app = typer.Typer()


# A query may open with a `--` comment.
@app.command(context_settings={"ignore_unknown_options": True})
def sql(
    corpus: Corpus,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="DuckDB SQL.")],
    output: Format = OutputFormat.TABLE,
) -> None:
    """Query the views documents, dropped, vocab and runs."""
    from newsmill.sql.query import print_query

    print_query(corpus, query, output)


@app.command()
def stats(
    corpus: Corpus,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A statistic.")] = None,
    output: Format = OutputFormat.TABLE,
) -> None:
    """Print a named statistic, or list them."""
    from newsmill.sql.query import print_query
    from newsmill.sql.statistics import index_query, statistic_query

    print_query(corpus, index_query() if name is None else statistic_query(name), output)
