"""`newsmill explain`, `verify` and `prune`."""

import sys
from typing import Annotated

import typer

from newsmill.flows.commands.options import Corpus, Format
from newsmill.sql.output import OutputFormat, write_rows

app = typer.Typer()


# An id may open with a minus sign.
@app.command(context_settings={"ignore_unknown_options": True})
def explain(
    corpus: Corpus,
    key: Annotated[
        str, typer.Argument(metavar="ID_OR_LINK", help="A doc_id, the source's id, or a link.")
    ],
    output: Format = OutputFormat.TABLE,
) -> None:
    """Say what became of an article."""
    from newsmill.sql.explain import COLUMNS, as_text, fates
    from newsmill.transforms.storage import absolute

    found = fates(absolute(corpus), key.strip())
    if output == OutputFormat.TABLE:
        print("\n\n".join(map(as_text, found)))
    else:
        write_rows(sys.stdout, output, COLUMNS, [list(fate.values()) for fate in found])
