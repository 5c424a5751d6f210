"""Checking the options that `--beam` passes on to Beam."""

import argparse
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NoReturn

from apache_beam.options.pipeline_options import PipelineOptions

from newsmill.transforms.errors import InputError


class _Parser(argparse.ArgumentParser):
    def add_value_provider_argument(self, *names: str, **_: object) -> None:
        self.add_argument(*names)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"--beam: {message}")


def unknown_options(flags: Sequence[str]) -> list[str]:
    """A message for each unknown flag, which Beam would ignore silently. A bad value raises."""
    parser = _Parser(allow_abbrev=False, add_help=False, conflict_handler="resolve")
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(parser)  # type: ignore[arg-type]
    known = [flag.removeprefix("--") for flag in parser._option_string_actions]
    sentences = []
    for flag in parser.parse_known_args(flags)[1]:
        name = flag.removeprefix("--").partition("=")[0]
        hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, 1))
        sentences.append(f"Beam has no option {name}.{hint}")
    return sentences
