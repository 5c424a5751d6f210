"""Imported once by the fork server, so that no driver or worker has to import any of this."""

import gc
import sys
from importlib import import_module
from importlib.abc import MetaPathFinder

# Beam and pyarrow import these where they are installed, which costs half a second for nothing.
_UNUSED = ("pandas", "boto3", "pymongo")
_WORK = ("stages.cleaning.clean", "stages.finishing.finish", "stages.publishing.shards")


class _Hider(MetaPathFinder):
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in _UNUSED:
            raise ModuleNotFoundError(f"newsmill's workers do without {name}", name=name)


gc.disable()
sys.meta_path.insert(0, _Hider())
import_module("newsmill.flows.engine.direct")
import_module("newsmill.flows.engine.beam_overhead").cut_overhead()
for name in _WORK:
    import_module(f"newsmill.transforms.{name}")
import_module("newsmill.transforms.base.columns.compiled").start_compiler()
# Or each child's collector would walk, and so copy, all that was imported.
gc.freeze()
# A batch makes many objects and no cycles.
gc.set_threshold(100_000)
gc.enable()
