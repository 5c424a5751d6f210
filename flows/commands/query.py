"""`newsmill sql` and `newsmill stats`."""

import re
import sys
from typing import Annotated

import typer

from newsmill.flows.commands.options import Corpus, Format
from newsmill.sql.output import OutputFormat
from newsmill.transforms.errors import InputError

app = typer.Typer()

Version = Annotated[
    int | None,
    typer.Option(metavar="N", help="The corpus as run N left it, unless that was pruned."),
]


# A query may open with a `--` comment.
@app.command(context_settings={"ignore_unknown_options": True})
def sql(
    corpus: Corpus,
    query: Annotated[
        str | None,
        typer.Argument(
            metavar="[QUERY]", help="DuckDB SQL. Without it: standard input, or a prompt."
        ),
    ] = None,
    file: Annotated[
        str | None, typer.Option("--file", metavar="FILE", help="Run the SQL in this file.")
    ] = None,
    output: Format = OutputFormat.TABLE,
    version: Version = None,
) -> None:
    """Query the views documents, dropped, vocab, runs and others."""
    from newsmill.sql.query import print_query, read_script

    if query is not None and file is not None:
        raise InputError("Give a query or --file, not both.")
    if query is not None and re.fullmatch(r"--\S+", query):
        raise InputError(f"There is no option {query}. See: newsmill sql --help")
    if query is not None and re.fullmatch(r"\S+\.sql", query):
        raise InputError(f"{query} is not SQL. To run a file, use: --file {query}")
    if query is None and file is None and sys.stdin.isatty():
        from newsmill.sql.prompt import run_prompt

        run_prompt(corpus, output, version)
    else:
        script = read_script(file) if query is None or query == "-" else query
        print_query(corpus, script, output, version)


@app.command()
def stats(
    corpus: Corpus,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A statistic.")] = None,
    output: Format = OutputFormat.TABLE,
    version: Version = None,
) -> None:
    """Print a named statistic, or list them."""
    from newsmill.sql.query import print_query
    from newsmill.sql.statistics import statistic_query

    print_query(corpus, statistic_query(name, corpus, version), output, version)
