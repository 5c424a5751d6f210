"""The files that are made from a published corpus."""

from newsmill.flows.progress import Progress
from newsmill.sql.card import data_card
from newsmill.sql.report import write_report
from newsmill.sql.views import write_views
from newsmill.transforms.base import storage
from newsmill.transforms.corpus.manifest import CARD, Manifest
from newsmill.transforms.work.staging import CorpusFolder


def write_derived_files(folder: CorpusFolder, progress: Progress, manifest: Manifest) -> None:
    write_views(folder.root, manifest)
    try:
        card = data_card(folder.root, manifest)
        storage.write_bytes(folder.published(CARD), card.encode())
        write_report(folder.root)
    except OSError:
        raise
    except Exception as error:
        # Else every later run would stop here, as it finishes this one's publishing.
        progress.say(
            f"The corpus is published, but its report or card could not be made: {error!r}"
        )
