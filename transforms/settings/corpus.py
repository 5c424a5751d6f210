"""Which articles a corpus holds, and in which split."""

from typing import Self

from pydantic import model_validator

from newsmill.transforms.settings.section import Section, Share


class SplitSettings(Section):
    val: Share = 0.01
    test: Share = 0.01

    @model_validator(mode="after")
    def _leaves_train(self) -> Self:
        if self.val + self.test >= 1:
            raise ValueError("val and test must add up to less than 1")
        return self
