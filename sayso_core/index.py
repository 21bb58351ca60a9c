"""A world's objects as columns of numbers, so that a few are picked out without visiting each of the others."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

Mask = NDArray[np.bool_]
"""True for some of the objects."""


class _Named(Protocol):
    @property
    def name(self) -> str: ...


class Index[Item: _Named]:
    """Never changes, like its world. The next world's index measures only the objects that differ."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items: NDArray[Any] = np.fromiter(items, object)
        self._rows = {item.name: row for row, item in enumerate(self._items)}
        self._columns: dict[Callable[[Item], object], NDArray[Any]] = {}

    def column(self, measure: Callable[[Item], object], dtype: DTypeLike = float) -> NDArray[Any]:
        """A measure of each object. It is kept under the function, which mustn't be one made for the call."""
        if measure not in self._columns:
            self._columns[measure] = np.fromiter(map(measure, self._items), dtype, len(self._items))
        return self._columns[measure]

    def where(self, test: Callable[[Item], bool]) -> Mask:
        """The same for a test."""
        return self.column(test, bool)

    def pick(self, chosen: Mask | NDArray[np.intp]) -> list[Item]:
        """The objects of a mask, in the world's order; or those of some rows."""
        items: list[Item] = self._items[chosen].tolist()
        return items

    def with_item(self, item: Item) -> Self:
        """A copy in which this object is added or replaced."""
        index, row = copy(self), self._rows.get(item.name, len(self._rows))
        if row == len(self._rows):
            index._rows = {**self._rows, item.name: row}
        index._items = _with_value(self._items, row, item)
        columns = self._columns.copy()  # Another thread may be adding one.
        index._columns = {measure: _with_value(column, row, measure(item)) for measure, column in columns.items()}
        return index


def _with_value(column: NDArray[Any], row: int, value: object) -> NDArray[Any]:
    changed = column.copy() if row < len(column) else np.concatenate([column, np.empty(1, column.dtype)])
    changed[row] = value
    return changed
