"""Math rewards from Python: d2gym's client in batches, beside math-verify in-process on every core."""

import json
import logging
import multiprocessing
import os
import sys
import time

from d2gym import Client
from math_verify import parse, verify


def peer(row: dict[str, str]) -> bool:
    return bool(verify(parse(f"${row['gold']}$"), parse(row["response"])))


def main() -> None:
    logging.disable(logging.CRITICAL)
    with open(sys.argv[1], encoding="utf8") as lines:
        rows = [{key: row[key] for key in ("gold", "response")} for row in map(json.loads, lines)]
    # Each side warms up on one part of the pairs and is timed on the rest, which it has never seen.
    warm, timed = rows[::5], [row for index, row in enumerate(rows) if index % 5]
    with multiprocessing.Pool(os.cpu_count()) as pool:
        pool.map(peer, warm, chunksize=8)
        start = time.perf_counter()
        pool.map(peer, timed, chunksize=8)
        theirs = len(timed) / (time.perf_counter() - start)
    with Client() as client:
        for _ in range(20):
            client.verify(warm)
        start = time.perf_counter()
        verdicts = [
            verdict for at in range(0, len(timed), 256) for verdict in client.verify(timed[at : at + 256])
        ]
        ours = len(verdicts) / (time.perf_counter() - start)
    print(json.dumps({"ours": ours, "theirs": theirs}))


if __name__ == "__main__":
    main()
