"""Keys and values that grow and branch in place. transformers copies all of its own for each new token."""

from typing import Any

import torch
from torch import Tensor
from transformers.cache_utils import DynamicLayer

# Room is made for this many tokens at a time, so that a generous limit on replies takes no memory.
SPARE_TOKENS = 128


class _GrowingLayer(DynamicLayer):  # type: ignore[no-untyped-call]
    """`keys` and `values` are the filled corners of larger tensors."""

    keys: Tensor
    values: Tensor

    def __init__(self, filled: DynamicLayer, most_rows: int) -> None:
        vars(self).update(vars(filled))
        self.most_rows = most_rows
        self._make_room(SPARE_TOKENS)

    def _make_room(self, spare: int) -> None:
        rows, _, length, _ = self.keys.shape
        self._stores = []
        for part in (self.keys, self.values):
            store = part.new_empty(self.most_rows, part.shape[1], length + spare, part.shape[3])
            store[:rows, :, :length] = part
            self._stores.append(store)
        self._show(rows, length)

    def _show(self, rows: int, length: int) -> None:
        self.keys, self.values = (store[:rows, :, :length] for store in self._stores)

    def update(self, keys: Tensor, values: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        rows, _heads, start, _width = self.keys.shape
        end = start + keys.shape[2]
        if end > self._stores[0].shape[2]:
            self._make_room(keys.shape[2] + SPARE_TOKENS)
        for store, new in zip(self._stores, (keys, values), strict=True):
            store[:rows, :, start:end] = new
        self._show(rows, end)
        return self.keys, self.values

    def copy_rows(self, sources: Tensor, targets: Tensor, rows: int) -> None:
        length = self.keys.shape[2]
        for store in self._stores:
            store[targets, :, :length] = store[sources, :, :length]
        self._show(rows, length)


def _is_plain(layer: Any) -> bool:
    return type(layer) in (DynamicLayer, _GrowingLayer) and layer.keys is not None


def branch_cache(cache: Any, parents: list[int], most_rows: int, device: torch.device) -> None:
    """Gives each row what its parent held. There will never again be more than `most_rows`."""
    layers = getattr(cache, "layers", None)
    # Sliding windows and recurrent layers keep their state in ways of their own.
    if not layers or not all(map(_is_plain, layers)):
        cache.reorder_cache(torch.tensor(parents, device=device))
        return
    moved = [row for row, parent in enumerate(parents) if row != parent]
    sources, targets = torch.tensor([[parents[row] for row in moved], moved], dtype=torch.long, device=device)
    for at, layer in enumerate(layers):
        if type(layer) is DynamicLayer:
            layers[at] = _GrowingLayer(layer, max(most_rows, len(layer.keys)))  # type: ignore[arg-type]
        layers[at].most_rows = most_rows
        layers[at].copy_rows(sources, targets, len(parents))
