"""`newsmill loanwords`."""

import typer

app = typer.Typer()
