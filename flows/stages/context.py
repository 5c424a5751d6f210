"""What all stages of a run are given."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime

from newsmill.flows.engine.executor import Steps
from newsmill.flows.request import Request
from newsmill.transforms.corpus.change import Change
from newsmill.transforms.settings import Settings
from newsmill.transforms.work.database import Ledger, open_ledger
from newsmill.transforms.work.folder import WorkFolder
from newsmill.transforms.work.staging import CorpusFolder


@dataclass(frozen=True)
class Context:
    request: Request
    change: Change
    steps: Steps
    started: datetime
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def folder(self) -> CorpusFolder:
        return self.request.folder

    @property
    def work(self) -> WorkFolder:
        return self.request.folder.work

    def ledger(self, *, anew: bool = False) -> AbstractContextManager[Ledger]:
        return open_ledger(self.work, self.request.workers, anew=anew)

    @property
    def settings(self) -> Settings:
        return self.change.settings
