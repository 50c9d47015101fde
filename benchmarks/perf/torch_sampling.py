"""The PyTorch learner's sampling of groups, beside transformers' `generate`, in alternating rounds.

    D2GYM_DATA=… $D2GYM_PEER_PYTHON benchmarks/perf/torch_sampling.py [--tokens 128] [--rounds 3]

Both sample 8 replies to each of 8 GSM8K questions from the same weights, at temperature 1, and only the
tokens of the replies count. Ours also gives each token's log-probability and entropy.
"""

import argparse
import gzip
import json
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import torch
from d2gym.learner.learner import Learner

QUESTIONS, GROUP = 8, 8

parser = argparse.ArgumentParser()
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--tokens", type=int, default=128, help="the most in a reply")
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()

learner = Learner(options.model, {"optimizer": {}}, 0)
model, tokenizer = learner.model, learner.model.chat.tokenizer
lines = gzip.decompress((Path(os.environ["D2GYM_DATA"]) / "gsm8k/test.jsonl.gz").read_bytes()).splitlines()

Chat = list[dict[str, str]]


def ours(chats: list[Chat], tokens: int) -> int:
    requests = [
        {"messages": chat, "maxTokens": tokens, "temperature": 1, "topP": 1, "seed": seed}
        for seed, chat in enumerate(chats * GROUP)
    ]
    results = learner.generate({"requests": requests})["results"]
    return sum(result["usage"]["completionTokens"] for result in results)


def theirs(chats: list[Chat], tokens: int) -> int:
    tokenizer.padding_side = "left"
    inputs = tokenizer.apply_chat_template(
        chats, add_generation_prompt=True, padding=True, return_dict=True, return_tensors="pt"
    ).to(model.device)
    sampling = {"do_sample": True, "temperature": 1, "top_k": 0, "top_p": 1, "max_new_tokens": tokens}
    with model.autocast():
        rows = model.network.generate(**inputs, **sampling, num_return_sequences=GROUP)
    replies = rows[:, inputs["input_ids"].shape[1] :].tolist()
    return sum(
        next((at + 1 for at, token in enumerate(reply) if token in model.chat.stops), len(reply))
        for reply in replies
    )


def rate(sample: Callable[[list[Chat], int], int], turn: int, tokens: int) -> float:
    rows = [json.loads(line) for line in lines[turn * QUESTIONS : (turn + 1) * QUESTIONS]]
    start = time.perf_counter()
    count = sample([[{"role": "user", "content": row["question"]}] for row in rows], tokens)
    return count / (time.perf_counter() - start)


rate(ours, options.rounds, 2)  # Brings the weights into memory.
rounds = [[rate(side, turn, options.tokens) for side in (ours, theirs)] for turn in range(options.rounds)]
ratios = sorted(own / other for own, other in rounds)
own, other = (statistics.median(side) for side in zip(*rounds, strict=True))
print(f"{options.model} on {model.device}, {torch.get_num_threads()} threads, up to {options.tokens} tokens")
print(f"tokens a second: d2gym {own:.0f}, generate {other:.0f}")
print(f"ratio {statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})")
