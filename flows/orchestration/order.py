"""What `newsmill serve` was told to run."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from newsmill.flows.request import Options, Request, checked_request
from newsmill.transforms.errors import InputError
from newsmill.transforms.settings import load_settings


@dataclass(frozen=True)
class Order:
    """The arguments of `serve`. Sources and overrides may hold a password."""

    config: str | None
    sources: Sequence[str] = field(default=(), repr=False)
    overrides: Sequence[str] = field(default=(), repr=False)
    out: str | None = None
    tokenizer: str | None = None
    workers: int | None = None
    runner: str = "direct"
    scheduler: str | None = None
    beam_options: Sequence[str] = field(default=(), repr=False)

    def request(self) -> Request:
        """The request for one run, by the settings file and the sources as they are now."""
        files = [] if self.config is None else [self.config]
        settings = load_settings(files, self.overrides)
        if not (out := self.out or settings.run.out):
            raise InputError("Name the corpus folder: set run.out in the --config file.")
        if not (self.sources or settings.source.paths):
            raise InputError("Name the articles: set source.paths in the --config file.")
        options = Options(
            self.sources,
            out,
            settings,
            tokenizer=self.tokenizer or settings.run.tokenizer,
            workers=self.workers or settings.run.workers,
            runner=self.runner,
            scheduler=self.scheduler,
            beam_options=self.beam_options,
            config=self.config,
        )
        return checked_request(options)
