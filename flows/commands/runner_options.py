"""The flags that say where the Beam stages run. `Options` takes them under the same names."""

from typing import Annotated

import typer

RunnerOption = Annotated[
    str,
    typer.Option(
        "--runner", metavar="NAME", help="direct, dask, portable, flink, spark or dataflow."
    ),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Dask's, such as tcp://127.0.0.1:8786."),
]
BeamOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--beam", metavar="NAME=VALUE", help="One of Beam's options, such as job_endpoint=..."
    ),
]
