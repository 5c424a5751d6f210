"""`newsmill diff`: how two versions, or two corpora, differ."""

import sys

from newsmill.sql.diff.changes import LISTED, compared
from newsmill.sql.diff.text import described
from newsmill.sql.output import OutputFormat, printable, write_rows
from newsmill.sql.query import clear_errors, results
from newsmill.transforms.corpus.named import NamedCorpus


def print_diff(before: str, after: str, output: OutputFormat) -> None:
    old, new = NamedCorpus.named(before), NamedCorpus.named(after)
    with clear_errors(), compared(old, new) as db:
        if output == OutputFormat.TABLE:
            print("\n".join(map(printable, described(db, old, new))))
        else:
            for columns, rows in results(db, new.root, LISTED):
                write_rows(sys.stdout, output, columns, rows)
