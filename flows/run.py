"""`newsmill run`, once its arguments are parsed."""

import logging

from newsmill.flows.engine.processes import warm_up
from newsmill.flows.progress import Progress
from newsmill.flows.request import Request


def run(request: Request, *, with_prefect: bool) -> str:
    """Build the corpus, and give the summary."""
    with request.folder.claimed():
        warm_up()
        # Without a handler, Beam would log to the terminal as it is imported.
        logging.getLogger().addHandler(logging.NullHandler())
        # Imported only now, while the workers' parent imports Beam on another core.
        from newsmill.flows.prefect_flow import run_as_flow
        from newsmill.flows.stages import Run
        from newsmill.flows.summary import as_text, summary

        progress = Progress()
        outcome = (
            run_as_flow(request, progress) if with_prefect else Run(request, progress).all_stages()
        )
    return as_text(summary(outcome))
