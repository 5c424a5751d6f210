"""Deleting work files as soon as the last unit that reads them is done, which saves much disk."""

from collections import Counter
from collections.abc import Mapping, Sequence

from newsmill.transforms.base import storage
from newsmill.transforms.work.folder import WorkFolder

# For each unit of a step, the files that it reads and that no later step does.
Spends = Mapping[int, Sequence[str]]


class Spending:
    """Follows the checkpoints of one step."""

    def __init__(self, work: WorkFolder, step: str, spends: Spends) -> None:
        self._folder, self._left = work.folder(f"checkpoints/{step}"), dict(spends)
        self._readers = Counter(path for paths in spends.values() for path in paths)

    def remove_spent(self) -> None:
        for unit in map(int, storage.names_in(self._folder) if self._left else ()):
            for path in self._left.pop(unit, ()):
                self._readers[path] -= 1
                if not self._readers[path]:
                    storage.remove(path)
