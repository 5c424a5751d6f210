"""`newsmill report`."""

from typing import Annotated

import typer

from newsmill.flows.commands.options import Corpus

app = typer.Typer()


@app.command()
def report(
    corpus: Corpus,
    model_width: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=2**31,
            metavar="N",
            help="Size the embedding for this width, not for the last run's report.model_width.",
        ),
    ] = None,
) -> None:
    """Write report.html and report.md again, from the corpus alone."""
    from newsmill.sql.output import printable
    from newsmill.sql.report import REPORT_FILES, write_report
    from newsmill.transforms.base.storage import absolute
    from newsmill.transforms.corpus.files import check_hashes
    from newsmill.transforms.corpus.manifest import read_manifest

    root = absolute(corpus)
    shards = read_manifest(root).shards
    check_hashes(root, [file for shard in shards for file in (shard.ids, shard.documents)])
    write_report(root, model_width)
    for name in REPORT_FILES:
        print(printable(f"{root}/{name}"))
