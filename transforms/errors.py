"""Failures that the command line shows as a message, without a traceback."""

HOW_TO_REPAIR = "Run newsmill verify --repair on the corpus."


class NewsmillError(Exception):
    """A failure whose message names the cause and the mend."""


class Damaged(NewsmillError):
    """A file of a corpus is not the one that was published."""

    def __init__(self, path: str, fault: str) -> None:
        super().__init__(path, fault)

    def __str__(self) -> str:
        path, fault = self.args
        return f"The corpus is damaged: {path} {fault}. {HOW_TO_REPAIR}"


class InputError(NewsmillError):
    """Wrong usage, settings or input: trying again unchanged cannot help."""


class MissingSource(InputError):
    """A path that leads to no file that can be read."""


class Busy(InputError):
    """Another run holds the corpus."""
