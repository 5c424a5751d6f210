"""`newsmill serve`."""

from typing import Annotated

import typer

from newsmill.flows.commands.runner_options import BeamOptions, RunnerOption, SchedulerOption

app = typer.Typer()


@app.command()
def serve(
    cron: Annotated[
        str, typer.Option(metavar="EXPR", help="When to run, such as '30 3 * * *' for 03:30.")
    ],
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="[SOURCE]...", help="Default: source.paths.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Such as Asia/Tokyo. Default: the machine's.")
    ] = None,
    config: Annotated[
        str | None, typer.Option(metavar="FILE", help="Settings, as TOML. Read anew for each run.")
    ] = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="One setting, which wins over the file."),
    ] = None,
    out: Annotated[str | None, typer.Option(metavar="DIR", help="Default: run.out.")] = None,
    tokenizer: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Default: run.tokenizer.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Default: run.workers.")
    ] = None,
    runner: RunnerOption = "direct",
    scheduler: SchedulerOption = None,
    beam_options: BeamOptions = None,
) -> None:
    """Add new articles to a corpus on a schedule."""
    from newsmill.flows.orchestration.order import Order
    from newsmill.flows.run import run_on_schedule

    where = (runner, scheduler, beam_options or ())
    order = Order(config, sources or [], overrides or [], out, tokenizer, workers, *where)
    run_on_schedule(order, cron, timezone)
