"""A random sample of bounded size, whatever the order of the texts."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress

from newsmill.transforms.errors import InputError
from newsmill.transforms.tools.inspection.texts.text import Text


class _Reservoir:
    """A sample: the texts with the largest keys that together just reach `budget` characters."""

    def __init__(self, budget: int) -> None:
        self._budget, self._chars = budget, 0
        self._heap: list[tuple[bytes, str]] = []

    def offer(self, text: Text) -> None:
        if self._chars >= self._budget and text.key < self._heap[0][0]:
            return
        if content := text.read()[: self._budget]:
            heapq.heappush(self._heap, (text.key, content))
            self._chars += len(content)
            while self._chars - len(self._heap[0][1]) >= self._budget:
                self._chars -= len(heapq.heappop(self._heap)[1])

    def texts(self) -> list[str]:
        return [content for _, content in sorted(self._heap, reverse=True)]


def sample_texts(
    texts: Iterable[Text], max_chars: int, group: Callable[[Text], str] = lambda text: text.lang
) -> dict[str, list[str]]:
    """About `max_chars` characters of each group that has any text, in random order."""
    reservoirs: dict[str, _Reservoir] = defaultdict(lambda: _Reservoir(max_chars))
    for text in texts:
        # A sample is none the worse without a malformed row.
        with suppress(InputError):
            reservoirs[group(text)].offer(text)
    samples = {name: reservoirs[name].texts() for name in sorted(reservoirs)}
    return {name: sample for name, sample in samples.items() if sample}
