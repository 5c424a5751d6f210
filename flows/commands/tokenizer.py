"""`newsmill tokenizer inspect`, `compare` and `count`."""

import typer

app = typer.Typer()
