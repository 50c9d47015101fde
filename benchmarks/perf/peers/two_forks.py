"""Prints the references a second of the barest split grader: two_forks.py PROBLEMS ROUNDS WORKERS SANDBOX

It bounds any grader with a fresh tester and a fresh candidate. Each is forked, takes the seccomp filter
from the folder SANDBOX, and loads its code, and calls cross a socket. No reply is read, no limit is
watched, no file is hidden, and each side trusts what the other sends.
"""

import _socket
import ctypes
import gc
import gzip
import importlib
import json
import marshal
import os
import sys
import time
from collections.abc import Callable
from typing import Any

path, rounds, workers = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
sys.path.append(sys.argv[4])
seccomp = importlib.import_module("python.seccomp")
system_calls = seccomp.Filter(seccomp.assemble(*seccomp.architecture()))
# It skips the repairs of os.fork, as d2gym does.
fork = ctypes.PyDLL(None).fork
LONGEST_MESSAGE = 1 << 17


def in_fork(work: Callable[..., object], *args: object) -> int:
    pid: int = fork()
    if pid == 0:
        try:
            work(*args)
            os._exit(0)
        finally:
            os._exit(1)
    return pid


def be_candidate(problem: dict[str, str], line: int) -> None:
    system_calls.install()
    namespace: dict[str, Any] = {}
    exec(problem["prompt"] + problem["canonical_solution"], namespace)
    while args := marshal.loads(os.read(line, LONGEST_MESSAGE)):
        os.write(line, marshal.dumps(namespace[problem["entry_point"]](*args)))


def be_tester(problem: dict[str, str], line: int) -> None:
    def call(*args: Any) -> object:
        os.write(line, marshal.dumps(args))
        return marshal.loads(os.read(line, LONGEST_MESSAGE))

    system_calls.install()
    namespace: dict[str, Any] = {}
    exec(problem["prompt"] + problem["test"], namespace)
    namespace[problem["entry_point"]] = call
    try:
        namespace["check"](call)
    finally:
        os.write(line, marshal.dumps(()))


def wait_for(pids: list[int]) -> None:
    assert all(os.waitpid(pid, 0)[1] == 0 for pid in pids)


def grade_share(worker: int) -> None:
    for place, problem in enumerate(problems * rounds):
        # The slow tasks go to another worker in each round, so that all finish together.
        if (place + place // len(problems)) % workers == worker:
            left, right = _socket.socketpair()
            pids = [
                in_fork(be_tester, problem, left.fileno()),
                in_fork(be_candidate, problem, right.fileno()),
            ]
            wait_for(pids)


with gzip.open(path) as lines:
    problems = [json.loads(line) for line in lines]
for module in ("copy", "math", "random", "string", "typing"):
    __import__(module)
assert ctypes.CDLL(None).prctl(38, 1, 0, 0, 0) == 0  # PR_SET_NO_NEW_PRIVS, which a filter needs
gc.freeze()
start = time.perf_counter()
wait_for([in_fork(grade_share, worker) for worker in range(workers)])
print(len(problems) * rounds / (time.perf_counter() - start))
