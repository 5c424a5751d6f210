"""The files that are made from a published corpus."""

from newsmill.flows.progress import Progress
from newsmill.sql.card import card_of
from newsmill.sql.report import write_report
from newsmill.sql.tallies import open_tallies
from newsmill.sql.tallies.cache import Cache
from newsmill.sql.views import write_views
from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import CARD, Manifest
from newsmill.transforms.work.staging import CorpusFolder


def write_derived_files(
    folder: CorpusFolder, progress: Progress, manifest: Manifest, *, afresh: bool = False
) -> None:
    """Write the views, the card, the report and the tallies. `afresh` counts all files anew."""
    write_views(folder.root, manifest)
    cache = Cache(folder.root, afresh=afresh)
    try:
        with open_tallies(folder.root, manifest, cache) as tallies:
            storage.write_bytes(folder.published(CARD), card_of(tallies).encode())
            write_report(folder.root, tallies=tallies)
    except OSError:
        raise
    except Exception as error:
        # Else every later run would stop here, as it finishes this one's publishing.
        progress.say(
            f"The corpus is published, but its report or card could not be made: {error!r}"
        )
    finally:
        # Also after a failure, as this is what takes a purged text out of the tallies.
        cache.save(manifest.files())
