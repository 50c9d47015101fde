"""Samples many replies at once, each from its own seed. Replies that agree so far share one row."""

import random
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from .cache import branch_cache
from .model import Model
from .scoring import entropy_of
from .wire import Refusal

# Tokens are drawn a block at a time, since a running sum over a whole vocabulary is slow.
BLOCK_TOKENS = 256


@dataclass
class Draft:
    # With the forced start of the reply, whose length is `forced`.
    prompt: list[int]
    max_tokens: int
    temperature: float
    top_p: float
    rng: random.Random
    forced: int | None = None
    reply: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    entropies: list[float] = field(default_factory=list)


def _nucleus(probabilities: Tensor, top_p: Tensor) -> Tensor:
    ordered, order = probabilities.sort(dim=-1, descending=True, stable=True)
    kept = ordered * (ordered.cumsum(-1) - ordered < top_p[:, None])
    return torch.zeros_like(probabilities).scatter(-1, order, kept)


def _draw(probabilities: Tensor, uniforms: Tensor) -> Tensor:
    """For each of a row's uniforms in (0, 1], the token at which the running sum reaches that share."""
    rows, padding = len(probabilities), -probabilities.shape[1] % BLOCK_TOKENS
    padded = torch.nn.functional.pad(probabilities, (0, padding)) if padding else probabilities
    blocks = padded.view(rows, -1, BLOCK_TOKENS)
    ends = blocks.sum(-1).cumsum(-1, dtype=uniforms.dtype)
    wanted = uniforms * ends[:, -1:]
    chosen = torch.searchsorted(ends, wanted)
    start = torch.nn.functional.pad(ends, (1, 0)).gather(-1, chosen)
    share = (wanted - start) / (ends.gather(-1, chosen) - start)
    row_numbers = torch.arange(rows, device=blocks.device)[:, None]
    within = blocks[row_numbers, chosen].cumsum(-1, dtype=uniforms.dtype)
    return BLOCK_TOKENS * chosen + torch.searchsorted(within, share[..., None] * within[..., -1:])[..., 0]


def _extend(model: Model, branches: list[list[Draft]], logits: Tensor) -> None:
    """Adds one token to every draft. Scores are those of the whole softmax, before top-p."""
    leads = [branch[0] for branch in branches]
    temperatures = model.tensor([lead.temperature or 1 for lead in leads], torch.float32)
    distributions = (logits / temperatures[:, None]).log_softmax(-1)
    probabilities = distributions.exp()
    entropies = entropy_of(distributions, probabilities)
    if not entropies.isfinite().all():
        raise Refusal("the model's output is not finite", 422)
    if any(lead.top_p < 1 for lead in leads):
        limits = [lead.top_p if lead.top_p < 1 else 2 for lead in leads]
        probabilities = _nucleus(probabilities, model.tensor(limits, torch.float32))
    widest = max(len(branch) for branch in branches)
    uniforms = [[1 - d.rng.random() for d in branch] + [1] * (widest - len(branch)) for branch in branches]
    # Apple's GPUs have no float64.
    precision = torch.float32 if model.device.type == "mps" else torch.float64
    tokens = _draw(probabilities, model.tensor(uniforms, precision))
    greedy = model.tensor([lead.temperature == 0 for lead in leads], torch.bool)
    if greedy.any():
        tokens = torch.where(greedy[:, None], distributions.argmax(-1, keepdim=True), tokens)
    results = zip(tokens.tolist(), distributions.gather(-1, tokens).tolist(), entropies.tolist(), strict=True)
    for branch, (drawn, logprobs, entropy) in zip(branches, results, strict=True):
        for draft, token, logprob in zip(branch, drawn, logprobs, strict=False):
            draft.reply.append(token)
            draft.logprobs.append(logprob)
            draft.entropies.append(entropy)


def _read_opening(model: Model, prompts: list[list[int]]) -> tuple[int, Any]:
    """Reads once what all the prompts begin with, such as instructions. Gives its length and the cache."""
    columns = list(zip(*prompts, strict=False))[:-1]
    shared = next((at for at, column in enumerate(columns) if len(set(column)) > 1), len(columns))
    # Padding will lie between the opening and the rest, which a sliding window would count.
    if shared == 0 or len(prompts) == 1 or not model.reads_trees:
        return 0, None
    _, cache = model.run(model.tensor([0]), input_ids=model.tensor([prompts[0][:shared]]), use_cache=True)
    cache.reorder_cache(model.tensor([0] * len(prompts)))
    return shared, cache


def _in_parents_rows(children: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Orders (parent's row, token) pairs so that as many as can stay in that row, and need no copy."""
    staying = {child[0]: child for child in children if child[0] < len(children)}
    moving = (child for child in children if staying.get(child[0]) != child)
    return [staying.get(row) or next(moving) for row in range(len(children))]


def _decode_wave(model: Model, drafts: list[Draft]) -> None:
    starts: dict[object, list[Draft]] = {}
    for draft in drafts:
        starts.setdefault((*draft.prompt, draft.temperature, draft.top_p), []).append(draft)
    branches = list(starts.values())
    prompts = [branch[0].prompt for branch in branches]
    shared, cache = _read_opening(model, prompts)
    rests = [prompt[shared:] for prompt in prompts]
    width = max(len(rest) for rest in rests)
    tokens = model.tensor([[0] * (width - len(rest)) + rest for rest in rests])
    mask = model.tensor([[1] * shared + [0] * (width - len(rest)) + [1] * len(rest) for rest in rests])
    while True:
        logits, cache = model.run(
            model.tensor([tokens.shape[1] - 1]),
            cache,
            input_ids=tokens,
            attention_mask=mask,
            position_ids=(mask.cumsum(-1) - 1).clamp(min=0)[:, -tokens.shape[1] :],
            use_cache=True,
        )
        if cache is None:
            raise Refusal("this model keeps no cache of keys and values, which the learner needs")
        _extend(model, branches, logits[:, 0])
        children: dict[tuple[int, int], list[Draft]] = {}
        for row, branch in enumerate(branches):
            for draft in branch:
                if draft.reply[-1] not in model.chat.stops and len(draft.reply) < draft.max_tokens:
                    children.setdefault((row, draft.reply[-1]), []).append(draft)
        if not children:
            return
        placed = _in_parents_rows(list(children))
        parents = [row for row, _ in placed]
        if parents != list(range(len(branches))):
            branch_cache(cache, parents, sum(map(len, children.values())), model.device)
        branches = [children[child] for child in placed]
        tokens = model.tensor([[token] for _, token in placed])
        mask = torch.cat([mask[parents], torch.ones_like(tokens)], dim=1)


def decode(model: Model, drafts: list[Draft], batch_size: int) -> None:
    """Finishes the drafts in place."""
    ordered = sorted(drafts, key=lambda draft: (len(draft.prompt), draft.prompt))
    with torch.no_grad(), model.autocast():
        for start in range(0, len(ordered), batch_size):
            _decode_wave(model, ordered[start : start + batch_size])
