"""Prints the seconds that HumanEval+'s references compute, on all the cores: plus_references.py TASKS WORKERS

Nothing is confined or compared, and the work is spread perfectly, so no grader that runs them can be quicker.
"""

import json
import multiprocessing
import sys
import time
from typing import Any


def seconds_of(line: str) -> float:
    task = json.loads(line)
    namespace: dict[str, Any] = {}
    exec(task["prompt"] + task["canonical_solution"], namespace)
    start = time.process_time()
    for args in task["base_input"] + task["plus_input"]:
        namespace[task["entry_point"]](*args)
    return time.process_time() - start


if __name__ == "__main__":
    sys.set_int_max_str_digits(0)
    workers = int(sys.argv[2])
    with open(sys.argv[1]) as lines, multiprocessing.get_context("fork").Pool(workers) as pool:
        print(sum(pool.imap_unordered(seconds_of, lines)) / workers)
