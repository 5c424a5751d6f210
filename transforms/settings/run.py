"""Where and how a run works. None of it decides what the corpus holds."""

from typing import Annotated

from pydantic import Field

from newsmill.transforms.settings.section import Count, Section

Delay = Annotated[int, Field(ge=0, le=1_000_000)]


class RunSettings(Section):
    APPLIED_BY = None

    out: str = ""
    tokenizer: str = ""
    workers: Count = 0
    retry_seconds: list[Delay] = Field(default=[60, 300, 900, 3600, 10_800])
