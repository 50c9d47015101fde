"""Log-probabilities and values of given tokens, a micro-batch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .layout import Batch, plan_batches
from .model import Model
from .wire import Passage

# The index of a passage and of a token in it, for each entry of a tensor.
Places = list[tuple[int, int]]


@dataclass
class Scores:
    places: Places
    logprobs: Tensor
    _distributions: Tensor
    _rows: Tensor

    def entropies(self) -> Tensor:
        return entropy_of(self._distributions, self._distributions.exp())[self._rows]


def entropy_of(log_distributions: Tensor, probabilities: Tensor) -> Tensor:
    # The floor keeps an impossible token from giving 0 times infinity.
    return -(log_distributions.clamp(min=-1e4) * probabilities).sum(-1)


def _inputs(model: Model, batch: Batch) -> dict[str, Any]:
    width = len(batch.rows[0])
    # Padding is on the right, where causal attention never looks, so it needs no mask.
    tokens = model.tensor([row + [0] * (width - len(row)) for row in batch.rows])
    if not batch.parents:
        return {"input_ids": tokens, "attention_mask": torch.ones_like(tokens)}
    dtype = torch.bfloat16 if model.halved else torch.float32
    mask = torch.full((width, width), torch.finfo(dtype).min, dtype=dtype)
    for column, parent in enumerate(batch.parents):
        if parent >= 0:
            mask[column] = mask[parent]
        mask[column, column] = 0
    return {
        "input_ids": tokens,
        "attention_mask": mask[None, None].to(model.device),
        "position_ids": model.tensor([batch.positions]),
    }


def value_batches(model: Model, passages: list[Passage], budget: int) -> Iterator[tuple[Places, Tensor]]:
    for batch in plan_batches(passages, budget, allow_trees=model.reads_trees):
        places = [(index, target) for index in batch.cells for target in passages[index].targets]
        rows, columns = model.tensor([cell for cells in batch.cells.values() for cell in cells]).T
        with model.autocast():
            states = model.inspect(output_attentions=False, **_inputs(model, batch)).hidden_states[-1]
        yield places, states[rows, columns].float() @ model.value_head


def score_batches(model: Model, passages: list[Passage], budget: int) -> Iterator[Scores]:
    for batch in plan_batches(passages, budget, allow_trees=model.reads_trees):
        places = [(index, target) for index in batch.cells for target in passages[index].targets]
        wanted = [(*cell, passages[i].temperature) for i, cells in batch.cells.items() for cell in cells]
        # The softmax over a large vocabulary is dear, so each distinct one is taken once.
        distinct = {key: order for order, key in enumerate(dict.fromkeys(wanted))}
        columns = {column: order for order, column in enumerate(sorted({key[1] for key in distinct}))}
        with model.autocast():
            logits, _ = model.run(model.tensor(list(columns)), **_inputs(model, batch), use_cache=False)
        flat = model.tensor([row * len(columns) + columns[column] for row, column, _ in distinct])
        temperatures = model.tensor([key[2] for key in distinct], torch.float32)
        distributions = (logits.flatten(0, 1).index_select(0, flat) / temperatures[:, None]).log_softmax(-1)
        rows = model.tensor([distinct[key] for key in wanted])
        tokens = model.tensor([passages[index].tokens[at] for index, at in places])
        yield Scores(places, distributions[rows, tokens], distributions, rows)
