"""The command line. Commands import what they need when called, so that `--help` is quick."""

import io
import os
import shlex
import signal
import sys
from typing import Annotated, NoReturn

import typer

from newsmill.sql.output import OutputFormat, printable
from newsmill.transforms.errors import InputError, NewsmillError

app = typer.Typer(
    help="Turn feed articles into a SentencePiece tokenizer and a tokenized corpus.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Corpus = Annotated[str, typer.Argument(metavar="DIR", help="A corpus folder.")]
Format = Annotated[OutputFormat, typer.Option("--format", help="How to print the rows.")]


@app.command()
def run(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="SOURCE...", help="JSON Lines or Parquet: files, folders or globs."),
    ] = None,
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="A new or empty folder for the corpus.")
    ] = None,
    config: Annotated[str | None, typer.Option(metavar="FILE", help="Settings, as TOML.")] = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="One setting, such as split.val=0.02."),
    ] = None,
    tokenizer: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Use this SentencePiece model instead of training."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Worker processes. Default: one a core.")
    ] = None,
    no_prefect: Annotated[
        bool, typer.Option("--no-prefect", help="Run the same stages without Prefect.")
    ] = False,
    demo: Annotated[bool, typer.Option("--demo", help="Use the built-in articles.")] = False,
) -> None:
    """Clean, dedupe and tokenize articles into a corpus."""
    from newsmill.flows import demo as built_in
    from newsmill.flows.request import checked_request
    from newsmill.flows.run import run as build
    from newsmill.transforms.settings import load_settings

    config_files = [] if config is None else [os.path.expanduser(config)]
    if demo:
        if sources:
            raise InputError("--demo brings its own articles. Leave out either it or the sources.")
        sources, out = [built_in.ARTICLES], out or built_in.unused_folder()
        config_files.insert(0, built_in.SETTINGS)
    if not sources or not out:
        raise InputError("Name the articles and a folder: newsmill run SOURCE... --out DIR")
    settings = load_settings(config_files, overrides or [])
    request = checked_request(sources, out, settings, tokenizer, workers)
    print(build(request, with_prefect=not no_prefect))
    print(f"\nThe corpus is in {printable(out)}")
    if demo:
        print(f'Try:\n  {_program()} sql {printable(shlex.quote(out))} "{built_in.QUERY}"')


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


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Results are UTF-8 whatever the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app()
    except NewsmillError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except OSError as error:
        _fail(str(error), 1)


def _program() -> str:
    """How to call us from the user's shell: `make demo` does not put us on the PATH."""
    import shutil

    found = shutil.which("newsmill")
    is_us = found and os.path.realpath(found) == os.path.realpath(sys.argv[0])
    return "newsmill" if is_us else shlex.quote(sys.argv[0])


def _fail(message: str, status: int) -> NoReturn:
    print("newsmill:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    sys.exit(status)
