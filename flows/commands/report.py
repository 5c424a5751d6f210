"""`newsmill report`."""

import typer

app = typer.Typer()
