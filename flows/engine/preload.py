"""Imported once by the fork server, so that no driver or worker has to import any of this."""

import gc
from contextlib import suppress
from importlib import import_module

import newsmill.flows.engine.direct
import newsmill.flows.stages  # noqa: F401

# pyarrow imports pandas, where that is installed, when it first makes an array.
with suppress(ImportError):
    import_module("pandas")
# Or each child's collector would walk, and so copy, all that was imported.
gc.freeze()
