"""Loops over every byte, which Numba compiles, and the views of Arrow's memory that they take."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt
import pyarrow as pa
from numba.core.registry import cpu_target

Bytes = npt.NDArray[np.uint8]
Integers = npt.NDArray[np.int64]
Function = TypeVar("Function", bound=Callable[..., Any])

CODE_POINTS = 0x110000

# Numba's `int` leaves a byte unsigned, and makes a float of its sum with a signed number.
signed = cast(Callable[[Any], int], np.int64)
# An unsigned index spares the test for counting from the end.
index = cast(Callable[[Any], int], np.uint64)

# Indices are checked, so that a fault is an error and never a garbled text. Callers allocate all
# arrays, which spares counting the references to them.
_OPTIONS: dict[str, Any] = {
    "boundscheck": True,
    "nogil": True,
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_NOT_FROM_PYTHON: dict[str, Any] = {"no_cpython_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile with Numba. The code is kept on disk: only the first call after installing waits."""
    return _cached(function, _OPTIONS)


def unchecked(function: Function) -> Function:
    """`compiled`, without checks of indices, which take half the time of a loop that does little.

    Only for a loop that writes no text, and whose indices are bounded whatever the bytes are.
    Helpers keep their own checks.
    """
    return _cached(function, _OPTIONS | {"boundscheck": False})


def _cached(function: Function, options: dict[str, Any]) -> Function:
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Numba found no folder to write to.
        return cast(Function, numba.njit(**options)(function))


def inlined(function: Function) -> Function:
    """Compile a helper of compiled functions. Cached callers in other files miss edits to it."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS | _NOT_FROM_PYTHON)(function))


def start_compiler() -> None:
    """Start Numba now, or the first call of a compiled function takes a third of a second."""
    cpu_target.target_context.refresh()


def utf8_of(texts: pa.Array) -> tuple[Bytes, Integers]:
    """The UTF-8 bytes of texts without nulls, and the offset of each text and of the last's end."""
    texts = texts.cast(pa.large_string())
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets or bytes(8), np.int64)[texts.offset :][: len(texts) + 1]
    return read_only(data or b"")[bounds[0] : bounds[-1]], bounds - bounds[0]


def read_only(data: bytes | memoryview | pa.Buffer) -> Bytes:
    """A read-only array over `data`. For a writable one, Numba would compile a function again."""
    return np.frombuffer(memoryview(data).toreadonly(), np.uint8)


def texts_of(data: Bytes, bounds: Integers) -> pa.Array:
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(bounds) - 1, buffers)


@inlined
def character_at(data: Bytes, start: int) -> tuple[int, int]:
    """The code point at `start` in valid UTF-8, and where the next one starts."""
    first = signed(data[index(start)])
    if first < 0x80:
        return first, start + 1
    second = signed(data[index(start + 1)]) & 63
    if first < 0xE0:
        return (first & 31) << 6 | second, start + 2
    third = signed(data[index(start + 2)]) & 63
    if first < 0xF0:
        return (first & 15) << 12 | second << 6 | third, start + 3
    return (first & 7) << 18 | second << 12 | third << 6 | signed(data[start + 3]) & 63, start + 4
