"""What a run is asked to do, checked before any work starts. Claiming checks the folder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from newsmill.flows.engine.cores import usable_cores
from newsmill.transforms.corpus.folder import CorpusFolder
from newsmill.transforms.settings import Settings
from newsmill.transforms.sources.discover import Sources, discover
from newsmill.transforms.tokenizer.candidates import read_given_model


@dataclass(frozen=True)
class Request:
    sources: Sources
    folder: CorpusFolder
    settings: Settings
    given_model: bytes | None
    workers: int


def checked_request(
    sources: Sequence[str], out: str, settings: Settings, tokenizer: str | None, workers: int | None
) -> Request:
    folder = CorpusFolder(os.path.abspath(os.path.expanduser(out)))
    found = discover(sources, folder.root)
    model = None if tokenizer is None else read_given_model(os.path.expanduser(tokenizer))
    return Request(found, folder, settings, model, workers or usable_cores())
