"""The command line: its commands, and how failures are shown."""

import atexit
import gc
import io
import signal
import sys
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from newsmill.flows.commands import (
    corpus,
    diff,
    export,
    loanwords,
    query,
    remove,
    report,
    run,
    serve,
    tokenizer,
    tokenizer_export,
    trial,
)
from newsmill.sql.output import printable
from newsmill.transforms.base.passwords import without_password, without_passwords_of
from newsmill.transforms.errors import InputError, NewsmillError


class _Commands(TyperGroup):
    """Keeps passwords out of usage errors. The context's `obj` is the arguments."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            error.message = without_passwords_of(ctx.obj or (), error.message)
            raise


app = typer.Typer(
    cls=_Commands,
    help="Turn feed articles into a SentencePiece tokenizer and a tokenized corpus.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (run, serve, query, corpus, diff, remove, report, export, trial):
    app.add_typer(commands.app)
tokenizer.app.add_typer(tokenizer_export.app)
app.add_typer(
    tokenizer.app,
    name="tokenizer",
    help="Inspect, compare or export tokenizers.",
    no_args_is_help=True,
)
app.add_typer(
    loanwords.app,
    name="loanwords",
    help="Shorten Japanese for an English-heavy tokenizer.",
    no_args_is_help=True,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("newsmill", version("newsmill"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, help="Show the version and exit."),
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command line. Bad input ends with status 2, and any other failure with 1."""
    arguments = sys.argv[1:]
    # Child processes are handed `sys.argv`, and must not get a password.
    sys.argv[1:] = map(without_password, arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Results are UTF-8 whatever the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # Importing Beam makes many objects and no garbage. This spares a run 0.3 s of collecting.
    gc.set_threshold(100_000)
    try:
        app(arguments, obj=arguments)
    except (NewsmillError, OSError) as error:
        message = without_passwords_of(arguments, str(error))
        _fail(message, 2 if isinstance(error, InputError) else 1)
    finally:
        # Or Python would spend half a second on collecting the imports as it ends.
        atexit.register(gc.freeze)


def _fail(message: str, status: int) -> NoReturn:
    print("newsmill:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    sys.exit(status)
