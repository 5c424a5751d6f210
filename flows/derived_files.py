"""The files that are made from a published corpus."""

from newsmill.flows.progress import Progress
from newsmill.sql.report import write_report
from newsmill.sql.views import write_views
from newsmill.transforms.corpus.manifest import Manifest
from newsmill.transforms.work.staging import CorpusFolder


def write_derived_files(folder: CorpusFolder, progress: Progress, manifest: Manifest) -> None:
    write_views(folder.root, manifest)
    try:
        write_report(folder.root)
    except OSError:
        raise
    except Exception as error:
        # Else every later run would stop here, as it finishes this one's publishing.
        progress.say(f"The corpus is published, but its report could not be made: {error!r}")
