"""The interactive SQL prompt."""

import signal
import sys
from contextlib import suppress
from itertools import islice

import duckdb

from newsmill.sql import connect
from newsmill.sql.interrupt import interruptible
from newsmill.sql.output import OutputFormat, printable, write_rows
from newsmill.sql.query import clear_errors, results
from newsmill.sql.statements import is_blank, is_complete
from newsmill.sql.statistics import statistic_query, statistics
from newsmill.transforms.errors import InputError, NewsmillError

_TABLE_ROWS = 100
_CELL_CHARS = 60
_HELP = """\
End a statement with a semicolon. Tab completes names, and Ctrl-C cancels.
.views                   the views and their columns
.stats [NAME]            a statistic, or the list of them
.format table|csv|json   how to print rows; only a table is shortened
.quit                    leave, as does Ctrl-D"""
_VIEWS = """
SELECT table_name AS view, string_agg(column_name, ', ' ORDER BY column_index) AS columns
FROM duckdb_columns() WHERE NOT internal GROUP BY ALL ORDER BY ALL
"""
_NAMES = """
SELECT unnest([table_name, column_name]) FROM duckdb_columns() WHERE NOT internal
UNION SELECT unnest(['ids_to_pieces', 'ids_to_text'])
"""


def run_prompt(corpus: str, output: OutputFormat, version: int | None) -> None:
    # The command line treats SIGTERM as Ctrl-C, which here would only cancel a line.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with clear_errors(), connect(corpus, version) as connection, interruptible(connection):
        _complete_with({name for (name,) in connection.sql(_NAMES).fetchall()} | {*statistics()})
        _say("End a statement with a semicolon. .help lists the commands.")
        prompt = _Prompt(connection, corpus, version, output)
        while True:
            try:
                entry = _read_entry()
                if entry in (".quit", ".exit"):
                    return
                with clear_errors():
                    prompt.answer(entry)
            except EOFError:
                _say("")
                return
            except KeyboardInterrupt:
                _say("")
            except NewsmillError as error:
                _say(str(error))


class _Prompt:
    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        corpus: str,
        version: int | None,
        output: OutputFormat,
    ) -> None:
        self._connection, self._output = connection, output
        self._corpus, self._version = corpus, version

    def answer(self, entry: str) -> None:
        match entry.rstrip(";").split():
            case [".help"]:
                _say(_HELP)
            case [".views" | ".tables"]:
                self._print(_VIEWS)
            case [".stats", *name] if len(name) <= 1:
                self._print(statistic_query(name[0] if name else None, self._corpus, self._version))
            case [".format", name] if name in tuple(OutputFormat):
                self._output = OutputFormat(name)
            case _ if entry.startswith("."):
                raise InputError(f"{entry} is not a command.\n{_HELP}")
            case _:
                self._print(entry, shorten=self._output == OutputFormat.TABLE)

    def _print(self, script: str, *, shorten: bool = False) -> None:
        for columns, rows in results(self._connection, self._corpus, script):
            if not shorten:
                write_rows(sys.stdout, self._output, columns, rows)
                continue
            # A column on its own is shown whole, so that a text can be read.
            most = _CELL_CHARS if len(columns) > 1 else None
            write_rows(sys.stdout, self._output, columns, islice(rows, _TABLE_ROWS), most)
            if next(rows, None):
                _say(f"These are the first {_TABLE_ROWS} rows. .format csv prints all.")


def _read_entry() -> str:
    """A command, or lines up to the end of a statement."""
    # `input` shows its prompt on standard output, which may be a file of results.
    ask = input if sys.stdout.isatty() else _ask_on_stderr
    text = ""
    while not is_complete(text):
        starts = is_blank(text)
        line = ask("sql> " if starts else "...> ")
        if starts and line.lstrip().startswith("."):
            return line.strip()
        text += line + "\n"
    return text


def _ask_on_stderr(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    return input()


def _complete_with(names: set[str]) -> None:
    """Importing readline also gives `input` line editing and a history."""
    with suppress(ImportError):
        import readline

        def complete(start: str, number: int) -> str | None:
            matches = sorted(name for name in names if name.startswith(start))
            return matches[number] if number < len(matches) else None

        readline.set_completer(complete)
        readline.set_completer_delims(readline.get_completer_delims() + ".")
        is_libedit = "libedit" in (readline.__doc__ or "")
        readline.parse_and_bind("bind ^I rl_complete" if is_libedit else "tab: complete")


def _say(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)
