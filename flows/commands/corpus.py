"""`newsmill explain`, `verify` and `prune`."""

import sys
from typing import Annotated

import typer

from newsmill.flows.commands.options import Corpus, Format
from newsmill.sql.output import OutputFormat, write_rows
from newsmill.transforms.errors import InputError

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
    from newsmill.sql.query import clear_errors
    from newsmill.transforms.base.storage import absolute

    with clear_errors():
        found = fates(absolute(corpus), key.strip())
    if output == OutputFormat.TABLE:
        print("\n\n".join(map(as_text, found)))
    else:
        write_rows(sys.stdout, output, COLUMNS, [list(fate.values()) for fate in found])


@app.command()
def verify(
    corpus: Corpus,
    repair: Annotated[
        bool, typer.Option("--repair", help="Mend what can be made again from the other files.")
    ] = False,
    allow_missing: Annotated[
        bool,
        typer.Option("--allow-missing", help="With --repair: go on without what is beyond repair."),
    ] = False,
) -> None:
    """Check the files, counts and ids of a corpus."""
    from newsmill.flows.verifying import repair_corpus, verify_corpus

    if allow_missing and not repair:
        raise InputError("--allow-missing goes with --repair.")
    if repair:
        repair_corpus(corpus, allow_missing=allow_missing)
    else:
        verify_corpus(corpus)


@app.command()
def prune(
    corpus: Corpus,
    keep: Annotated[
        list[int] | None,
        typer.Option(
            "--keep-version", metavar="N", help="Spare this version too. Can be repeated."
        ),
    ] = None,
) -> None:
    """Delete the older versions of a corpus. Training cannot resume on one that is gone."""
    from newsmill.flows.progress import Progress
    from newsmill.flows.run import held
    from newsmill.transforms.base.storage import absolute
    from newsmill.transforms.corpus.manifest import read_manifest
    from newsmill.transforms.stages.publishing.prune import prune as delete_older
    from newsmill.transforms.work.staging import CorpusFolder

    folder = CorpusFolder(absolute(corpus))
    read_manifest(folder.root)
    with held(folder, Progress()):
        pruned = delete_older(folder, keep or [])
    print(
        f"Older versions deleted: {pruned.versions:,}, with {pruned.files:,} files of "
        f"{pruned.bytes / 1e6:,.1f} MB."
    )
