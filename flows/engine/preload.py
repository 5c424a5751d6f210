"""What the fork server imports and tunes once, so that no driver or worker has to.

Importing this changes the whole process. The fork server ignores an `ImportError` without a word,
so tests/flows/engine/test_preload.py checks each effect in a forked child.
"""

import gc
import sys
from importlib.abc import MetaPathFinder

# Beam and pyarrow import these where they are installed, which costs half a second for nothing.
_UNUSED = ("pandas", "boto3", "pymongo")


class _HideUnused(MetaPathFinder):
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in _UNUSED:
            raise ModuleNotFoundError(f"newsmill's workers do without {name}", name=name)


def _load() -> None:
    # Each child runs the parent's script again, which imports the command line.
    import newsmill.flows.cli
    import newsmill.flows.engine.direct
    import newsmill.transforms.stages.duplicates.equal
    import newsmill.transforms.stages.duplicates.near.rounds
    import newsmill.transforms.stages.duplicates.reuse
    import newsmill.transforms.stages.duplicates.sentence_leaks
    import newsmill.transforms.stages.finishing.finish
    import newsmill.transforms.stages.publishing.tokenize
    import newsmill.transforms.stages.tokenizer.adopt
    import newsmill.transforms.stages.tokenizer.train  # noqa: F401
    from newsmill.flows.engine.beam_overhead import cut_overhead
    from newsmill.transforms.base.columns.compiled import start_compiler

    cut_overhead()
    start_compiler()


sys.meta_path.insert(0, _HideUnused())
# Collecting during the imports would take half a second.
gc.disable()
try:
    _load()
finally:
    # Or each child's collector would walk, and so copy, all that was imported.
    gc.freeze()
    # A batch makes many objects and no cycles.
    gc.set_threshold(100_000)
    gc.enable()
