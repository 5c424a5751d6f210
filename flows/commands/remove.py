"""`newsmill remove`."""

from typing import Annotated

import typer

from newsmill.flows.commands.options import Corpus, Where, one_condition
from newsmill.transforms.errors import InputError

app = typer.Typer()


@app.command()
def remove(
    corpus: Corpus,
    keys: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID_OR_LINK]...", help="A doc_id, the source's id, or a link."),
    ] = None,
    where: Where = None,
    reason: Annotated[
        str, typer.Option(metavar="TEXT", help="Why, for explain and the report.")
    ] = "",
    purge: Annotated[
        bool, typer.Option("--purge", help="Erase the text from every version, for good.")
    ] = False,
    undo: Annotated[
        int | None, typer.Option(metavar="N", help="Put back what removal N took.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what it would take, and write nothing.")
    ] = False,
) -> None:
    """Take articles and their copies out of a corpus, and keep them out of later runs."""
    from newsmill.flows.removing import remove_articles, undo_removal

    named = [key.strip() for key in keys or ()]
    if not all(text.encode(errors="replace").decode() == text for text in (*named, reason)):
        raise InputError("An id, a link or the reason is not UTF-8 text.")
    if undo is not None:
        if named or where or reason or purge:
            raise InputError("--undo takes only the removal's number. The view removals has them.")
        undo_removal(corpus, undo, dry_run=dry_run)
    elif named or where:
        remove_articles(corpus, named, one_condition(where), reason, purge=purge, dry_run=dry_run)
    else:
        raise InputError("Name the articles: newsmill remove DIR ID_OR_LINK..., or --where COND.")
