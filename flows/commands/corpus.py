"""`newsmill explain`, `verify` and `prune`."""

import typer

app = typer.Typer()
