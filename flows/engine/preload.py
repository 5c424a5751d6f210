"""What the fork server imports and tunes once, so that no driver or worker has to.

Importing this changes the whole process. The fork server ignores an `ImportError` without a word,
so tests/flows/engine/test_preload.py checks each effect in a forked child.
"""

import sys
from importlib import import_module
from importlib.abc import MetaPathFinder

from newsmill.flows.engine.imports import import_stages

# Beam and pyarrow import these where they are installed, which costs half a second for nothing.
_UNUSED = ("pandas", "boto3", "pymongo")


class _HideUnused(MetaPathFinder):
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in _UNUSED:
            raise ModuleNotFoundError(f"newsmill's workers do without {name}", name=name)


sys.meta_path.insert(0, _HideUnused())
# Each child runs the parent's script again, which imports the command line.
import_stages("newsmill.flows.cli", "newsmill.flows.engine.direct")
import_module("newsmill.flows.engine.beam_overhead").cut_overhead()
