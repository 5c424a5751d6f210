"""`newsmill run`."""

import os
import shlex
import sys
from typing import Annotated

import typer

from newsmill.flows.commands.runner_options import BeamOptions, RunnerOption, SchedulerOption
from newsmill.sql.output import printable
from newsmill.transforms.errors import InputError

app = typer.Typer()


@app.command()
def run(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE...", help="Files, folders, globs or a postgresql:// address."
        ),
    ] = None,
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="A corpus to add to, or a new folder.")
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
    runner: RunnerOption = "direct",
    scheduler: SchedulerOption = None,
    beam_options: BeamOptions = None,
    no_prefect: Annotated[
        bool, typer.Option("--no-prefect", help="Run the same stages without Prefect.")
    ] = False,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Clean and dedupe anew, keeping tokenizer and splits.")
    ] = False,
    allow_missing: Annotated[
        bool,
        typer.Option("--allow-missing", help="Rebuild without articles that left the sources."),
    ] = False,
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Make a new tokenizer, and encode all text with it.")
    ] = False,
    remeasure: Annotated[
        bool, typer.Option("--remeasure", help="Measure all documents' signals, from their text.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be read or changed. Write nothing.")
    ] = False,
    demo: Annotated[bool, typer.Option("--demo", help="Use the built-in articles.")] = False,
) -> None:
    """Clean, dedupe and tokenize articles into a corpus."""
    from newsmill.flows.engine.fork_server import warm_up

    if runner == "direct" and (sources or demo) and not dry_run:
        warm_up()  # on another core, while we import the rest
    from newsmill.flows import demo as built_in
    from newsmill.flows.request import Options, checked_request
    from newsmill.flows.run import preview
    from newsmill.flows.run import run as build
    from newsmill.transforms.settings import load_settings

    config_files = [] if config is None else [config]
    if demo:
        if sources:
            raise InputError("--demo brings its own articles. Leave out either it or the sources.")
        sources, out = [built_in.ARTICLES], out or built_in.unused_folder()
        config_files.insert(0, built_in.SETTINGS)
    settings = load_settings(config_files, overrides or [])
    # After --demo has chosen its folder, so that it never writes to `run.out`.
    out, workers = out or settings.run.out, workers or settings.run.workers
    tokenizer = tokenizer or settings.run.tokenizer
    options = Options(
        sources or [],
        out or "",
        settings,
        tokenizer,
        workers,
        rebuild,
        retrain,
        allow_missing,
        runner,
        scheduler,
        beam_options or (),
        config,
        remeasure,
    )
    if dry_run:
        print(preview(options))
        return
    if not out:
        raise InputError("Name the articles and a folder: newsmill run SOURCE... --out DIR")
    request = checked_request(options)
    print(build(request, with_prefect=not no_prefect))
    print(f"\nThe corpus is in {printable(out)}, and report.html there describes it.")
    if demo:
        print(f'Try:\n  {_program()} sql {printable(shlex.quote(out))} "{built_in.QUERY}"')


def _program() -> str:
    """How to call us from the user's shell: `make demo` does not put us on the PATH."""
    import shutil

    found = shutil.which("newsmill")
    is_us = found and os.path.realpath(found) == os.path.realpath(sys.argv[0])
    return "newsmill" if is_us else shlex.quote(sys.argv[0])
