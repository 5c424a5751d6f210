"""`newsmill explain`, `verify` and `prune`."""

import sys
from typing import Annotated

import typer

from newsmill.flows.commands.options import Corpus, Format
from newsmill.sql.output import OutputFormat, write_rows
from newsmill.transforms.errors import NewsmillError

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
    from newsmill.transforms.base.storage import absolute

    found = fates(absolute(corpus), key.strip())
    if output == OutputFormat.TABLE:
        print("\n\n".join(map(as_text, found)))
    else:
        write_rows(sys.stdout, output, COLUMNS, [list(fate.values()) for fate in found])


@app.command()
def verify(corpus: Corpus) -> None:
    """Check the files, counts and ids of a corpus."""
    from functools import partial

    from newsmill.flows.progress import Progress
    from newsmill.transforms.base.storage import absolute
    from newsmill.transforms.corpus.manifest import read_manifest
    from newsmill.transforms.stages.publishing.verify import verify as check
    from newsmill.transforms.work.staging import CorpusFolder

    folder, progress = CorpusFolder(absolute(corpus)), Progress()
    manifest = read_manifest(folder.root)
    with progress.stage("verify", {}):
        found = check(folder, manifest, partial(progress.update, "files"))
    if found.faults:
        faults = (f"{path} {fault}." for path, fault in found.faults.items())
        raise NewsmillError("\n".join([f"The corpus in {corpus} is damaged.", *faults]))
    print(
        f"Version {manifest.version} is whole: {len(manifest.files()):,} files, "
        f"{sum(shard.n_documents for shard in manifest.shards):,} documents, "
        f"{sum(shard.n_tokens for shard in manifest.shards):,} tokens. "
        f"{found.encoded:,} documents were encoded again, and gave their stored ids."
    )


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
