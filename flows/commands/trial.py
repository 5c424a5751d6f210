"""`newsmill trial`."""

import re
from decimal import Decimal
from typing import Annotated

import typer

from newsmill.flows.commands.lists import ListOptions
from newsmill.flows.commands.options import Format
from newsmill.sql.output import OutputFormat
from newsmill.transforms.tools.trial.presets import PresetName

app = typer.Typer()

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}


def _token_count(text: str) -> int:
    """
    >>> [_token_count(each) for each in ("250M", "0.25b", "2.5e8", "250,000,000", "250_000 k")]
    [250000000, 250000000, 250000000, 250000000, 250000000]
    """
    digits = re.sub(r"[,_](?=\d{3}(?!\d))", "", text.strip().lower())
    found = re.fullmatch(r"(\d+(?:\.\d+)?(?:e\d\d?)?) ?([kmbg]?)", digits)
    count = Decimal(found[1]) * _UNITS[found[2]] if found else 0
    if not 1_000 <= count <= 10**12:
        raise typer.BadParameter(f"{text} is no number from 1k to 1000B, such as 250M.")
    return int(count)


@app.command(cls=ListOptions)
def trial(
    corpus: Annotated[
        str, typer.Argument(metavar="DIR[@VERSION]", help="The corpus, which is the baseline.")
    ],
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COND", help="A variant: the documents that meet an SQL condition."),
    ] = None,
    tokenizer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MODEL",
            help="A variant: a stored candidate such as bpe-64k, a SentencePiece model, "
            "or another corpus's.",
        ),
    ] = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="DIR[@VERSION]", help="A variant: another corpus.")
    ] = None,
    on: Annotated[
        list[str] | None,
        typer.Option(metavar="FILES...", help="Also score on these, each line as a text."),
    ] = None,
    seeds: Annotated[
        int, typer.Option(metavar="N", min=1, max=100, help="Trainings of each variant.")
    ] = 3,
    preset: Annotated[
        PresetName, typer.Option(case_sensitive=False, help="tiny runs on a CPU in minutes.")
    ] = PresetName.DEFAULT,
    tokens: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            parser=_token_count,
            help="Of each training.  [default: 100M, or 200k if tiny; at most one epoch]",
        ),
    ] = None,
    model_width: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=8192, help="[default: report.model_width, or 64 if tiny]"
        ),
    ] = None,
    out: Annotated[
        str | None,
        typer.Option(metavar="FOLDER", help="For the models and the page.  [default: DIR/trials]"),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what would be trained, and for how long.")
    ] = False,
    output: Format = OutputFormat.TABLE,
) -> None:
    """Train small models on variants of a corpus, and say which is better in bits per byte."""
    from newsmill.transforms.base.extras import require

    require("trial", "newsmill trial", "torch")
    from newsmill.flows.trial import planned, run_trial
    from newsmill.transforms.corpus.named import NamedCorpus
    from newsmill.transforms.tools.trial.variants import variants_of

    variants = variants_of(NamedCorpus.named(corpus), where or [], tokenizer or [], against or [])
    bench = planned(variants, on or [], preset, tokens, model_width, out)
    run_trial(bench, variants, seeds, output, dry_run=dry_run)
