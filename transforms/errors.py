"""Failures that the command line shows as a message, without a traceback."""


class NewsmillError(Exception):
    """A failure whose message names the cause and the mend."""


class InputError(NewsmillError):
    """Wrong usage, settings or input: trying again unchanged cannot help."""


class Busy(InputError):
    """Another run holds the corpus."""
