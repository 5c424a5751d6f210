"""The user's own signals and filters."""

from typing import Self

from pydantic import model_validator

from newsmill.transforms.settings.cleaning import check_function
from newsmill.transforms.settings.section import NamedSection


class SignalSettings(NamedSection):
    """A function for each new column. An empty value takes the column away."""

    APPLIED_BY = "--remeasure"

    @model_validator(mode="after")
    def _are_functions(self) -> Self:
        for function in filter(None, self.named.values()):
            check_function(function)
        return self

    def names_code(self, key: str) -> bool:
        return True


class FilterSettings(NamedSection):
    """The condition on which each filter drops an article. An empty one switches it off."""

    ADVICE = " To leave documents out without that, use where or newsmill remove --where."
