"""The files that are made from a published corpus."""

from newsmill.flows.progress import Progress
from newsmill.transforms.corpus.folder import CorpusFolder
from newsmill.transforms.corpus.manifest import Manifest


def write_companions(folder: CorpusFolder, progress: Progress, manifest: Manifest) -> None:
    """Nothing yet."""
