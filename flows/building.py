"""`build`: a run from Python.

The run has a process of its own. Its workers would otherwise import the caller's script again,
and a notebook would be left with their memory, Prefect's settings and our signal handlers.
"""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from newsmill.flows.summary import Summary

Path = str | os.PathLike[str]


def build(
    sources: Path | Iterable[Path],
    out: Path,
    settings: Mapping[str, Any] | None = None,
    *,
    config: Path | None = None,
    tokenizer: Path | None = None,
    workers: int | None = None,
    rebuild: bool = False,
    retrain: bool = False,
    remeasure: bool = False,
    allow_missing: bool = False,
    prefect: bool = True,
) -> "Summary":
    """Build the corpus `out` or add to it, as `newsmill run` does, and return the run's summary.

    `settings` is shaped like the settings file, as in `{"filters": {"short": "n_chars < 80"}}`,
    and wins over the file `config`. The others are the flags of the same names. Progress goes to
    standard error. Raises `InputError` for bad input, and `NewsmillError` for other failures.
    """
    # Imported late, since every command loads this module just to start.
    from newsmill.flows.request import Options
    from newsmill.flows.run_apart import run_apart
    from newsmill.transforms.errors import InputError
    from newsmill.transforms.settings import load_settings

    if settings is not None and not isinstance(settings, Mapping):
        raise InputError('settings must be a dictionary, such as {"split": {"val": 0.02}}.')
    if workers is not None and (type(workers) is not int or workers < 1):
        raise InputError(f"workers must be a whole number of 1 or more, not {workers!r}.")
    named = (
        [*sources] if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]
    )
    for path in (*named, out, *filter(None, (config, tokenizer))):
        if not isinstance(path, str | os.PathLike) or not os.fspath(path):
            raise InputError(f"Sources, out, config and tokenizer must be paths, not {path!r}.")
    file = None if config is None else os.fspath(config)
    loaded = load_settings([] if file is None else [file], [settings or {}])
    options = Options(
        [os.fspath(each) for each in named],
        os.fspath(out),
        loaded,
        tokenizer=os.fspath(tokenizer or loaded.run.tokenizer),
        workers=workers or loaded.run.workers,
        rebuild=rebuild,
        retrain=retrain,
        remeasure=remeasure,
        allow_missing=allow_missing,
        config=file,
    )
    return run_apart(options, prefect, sys.stderr)
