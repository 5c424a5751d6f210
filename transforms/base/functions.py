"""The user's own functions, which the driver and each worker import by name."""

import hashlib
import importlib
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from newsmill.transforms.errors import InputError

_INSTALLED = ("site-packages", "dist-packages")

# What the last import added to `sys.path` and `sys.modules`. A process may outlive an edit of the
# user's files, so the next import starts by forgetting these.
_added: list[str] = []
_imported: set[str] = set()
_loaded: dict["OwnFunction", Callable[..., Any]] = {}


@dataclass(frozen=True)
class OwnFunction:
    """A function's `module:function`, where to look for it, and a digest of its code.

    `folders` are searched after Python's own path, so that they cannot hide a library.
    """

    name: str
    folders: tuple[str, ...]
    digest: str

    @classmethod
    def find(cls, name: str, folders: Sequence[str]) -> Self:
        """Import a function as it is now, or raise an `InputError` that says why not."""
        function, digest = _import(name, folders)
        _loaded[found := cls(name, tuple(folders), digest)] = function
        return found

    def load(self) -> Callable[..., Any]:
        """The function, if this process finds the same code as the one that called `find`."""
        if self not in _loaded and self.find(self.name, self.folders) != self:
            raise InputError(
                f"The code of {self.name} is not what the run started with. Give every worker "
                "the same files, and do not edit them during a run."
            )
        return _loaded[self]


def complaint(error: BaseException) -> str:
    """An error that a user's function raised, and the line of theirs that it came through."""
    ours = str(Path(__file__).parent.parent)
    frames = traceback.extract_tb(error.__traceback__)
    places = [
        f" ({f.filename}, line {f.lineno})" for f in frames if not f.filename.startswith(ours)
    ]
    return f"{type(error).__name__}: {error}{''.join(places[:1])}"


def _import(name: str, folders: Sequence[str]) -> tuple[Callable[..., Any], str]:
    module_name, _, attribute = name.partition(":")
    usual = [each for each in sys.path if each not in _added]
    _added[:] = [each for each in folders if each not in usual]
    sys.path[:] = usual + _added
    while _imported:
        sys.modules.pop(_imported.pop(), None)
    importlib.invalidate_caches()
    before = set(sys.modules)
    # Python would take its cached bytecode for that of an edit made within the same second.
    was_off, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        is_missing = isinstance(error, ModuleNotFoundError) and error.name in module_name.split(".")
        where = f" It was looked for in Python's path and in {', '.join(folders)}." * is_missing
        raise InputError(
            f"{name} cannot be imported: {type(error).__name__}: {error}.{where}"
        ) from error
    finally:
        sys.dont_write_bytecode = was_off
    own = {each for each in sys.modules.keys() - before if _goes_with(sys.modules[each], module)}
    _imported.update(own)
    if not callable(function := getattr(module, attribute, None)):
        raise InputError(f"{name} cannot be imported: {module!r} has no function {attribute}.")
    files = (_file(sys.modules[each]) for each in sorted({module_name, *own}))
    code = b"\0".join(file.read_bytes() for file in files if file and file.is_file())
    return function, hashlib.sha256(code).hexdigest()


def _goes_with(other: ModuleType, module: ModuleType) -> bool:
    """Whether a module is the user's too: of the same package, or beside it and not installed."""
    if not isinstance(other, ModuleType):
        return False
    if other.__name__.split(".")[0] == module.__name__.split(".")[0]:
        return True
    root = _root(module)
    return root is not None and root.name not in _INSTALLED and _root(other) == root


def _root(module: ModuleType) -> Path | None:
    """The entry of Python's path under which a module was found."""
    if not (file := _file(module)):
        return None
    depth = module.__name__.count(".") + (file.stem == "__init__")
    return file.parents[min(depth, len(file.parents) - 1)]


def _file(module: ModuleType) -> Path | None:
    return Path(file).absolute() if (file := vars(module).get("__file__")) else None
