"""Importing all that a worker needs, before its first unit."""

import gc
from importlib import import_module

_STAGES = (
    "duplicates.equal",
    "duplicates.near.rounds",
    "duplicates.reuse",
    "duplicates.sentence_leaks",
    "finishing.finish",
    "publishing.tokenize",
    "tokenizer.adopt",
    "tokenizer.train",
)


def import_stages(*others: str) -> None:
    """Import the stages and these other modules, start Numba, and calm the garbage collector."""
    # Collecting during the imports would take half a second.
    gc.disable()
    try:
        for module in (*others, *(f"newsmill.transforms.stages.{each}" for each in _STAGES)):
            import_module(module)
        import_module("newsmill.transforms.base.columns.compiled").start_compiler()
    finally:
        # Or each collection would walk all that was imported, and so copy it in a forked child.
        gc.freeze()
        # A batch makes many objects and no cycles.
        gc.set_threshold(100_000)
        gc.enable()
