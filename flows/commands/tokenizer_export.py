"""`newsmill tokenizer export`."""

import typer

app = typer.Typer()
