"""`newsmill export`."""

import sys
from typing import Annotated

import typer

from newsmill.flows.commands.options import Corpus, Where, one_condition
from newsmill.flows.commands.query import Version
from newsmill.sql.output import OutputFormat, printable, write_rows
from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.export.formats import ExportFormat

app = typer.Typer()


@app.command()
def export(
    corpus: Corpus,
    format: Annotated[ExportFormat, typer.Option("--format", help="What will read the files.")],
    to: Annotated[str, typer.Option(metavar="FOLDER", help="A new or empty folder.")],
    by_language: Annotated[
        bool, typer.Option("--by-language", help="A sub-folder for each language.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The seed of the shuffle.")] = 0,
    eos_id: Annotated[
        int | None,
        typer.Option(metavar="ID", help="The id after each document, if not the tokenizer's EOS."),
    ] = None,
    version: Version = None,
    where: Where = None,
    repeat: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COND=TIMES",
            help="Write these documents of train so often, as in 'NOT is_cut=2'. Can be repeated.",
        ),
    ] = None,
    max_tokens: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Write a random part of train, of N tokens with EOS."
        ),
    ] = None,
) -> None:
    """Write each split, shuffled, in a training framework's format."""
    from newsmill.flows.progress import Progress
    from newsmill.sql.card import data_card
    from newsmill.transforms.tools.export.flat import llmc_advice
    from newsmill.transforms.tools.export.job import plan_export

    job = plan_export(
        corpus,
        format,
        by_language=by_language,
        seed=seed,
        eos_id=eos_id,
        version=version,
        where=one_condition(where),
        repeat=dict(map(_condition_and_times, repeat or ())),
        max_tokens=max_tokens,
    )
    progress = Progress()
    with progress.stage("export", {}):
        job.write(to, data_card(job.root, job.manifest), progress.update)

    stems = {subset.stem for subset in job.subsets}
    wanted = {stem.removesuffix("train") + "val" for stem in stems if stem.endswith("train")}
    for stem in sorted(wanted - stems):
        progress.say(f"Warning: there are no documents for {stem}, so it has no file.")
    eos = "" if job.eos_id is None else f", EOS is {job.eos_id}"
    print(f"Version {job.manifest.version}, a vocabulary of {job.vocab_size:,}{eos}")
    rows = [(subset.stem, subset.documents, job.tokens(subset)) for subset in job.subsets]
    write_rows(sys.stdout, OutputFormat.TABLE, ("subset", "documents", "tokens"), rows)
    if format == ExportFormat.LLMC:
        for line in llmc_advice(to, sorted(stems), job.vocab_size):
            progress.say(printable(line))


def _condition_and_times(given: str) -> tuple[str, float]:
    condition, _, times = given.rpartition("=")
    try:
        return condition, float(times)
    except ValueError:
        raise InputError(f"--repeat {given}: expected COND=TIMES, as in 'NOT is_cut=2'.") from None
