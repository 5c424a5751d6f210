"""A corpus's report, and the kit that such pages are made of (`page.py`)."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from newsmill.sql.tallies import Tallies

REPORT_FILES = ("report.html", "report.md")


def write_report(
    root: str, model_width: int | None = None, tallies: "Tallies | None" = None
) -> None:
    """Write both files from the published corpus. The same corpus gives the same bytes."""
    # Imported late, so that the kit can be used without DuckDB.
    from newsmill.sql.report.contents import page_of, report_page
    from newsmill.sql.report.html import as_html
    from newsmill.sql.report.markdown import as_markdown
    from newsmill.transforms.base import storage

    page = page_of(tallies, model_width) if tallies else report_page(root, model_width)
    for name, render in zip(REPORT_FILES, (as_html, as_markdown), strict=True):
        storage.write_bytes(f"{root}/{name}", render(page).encode())
