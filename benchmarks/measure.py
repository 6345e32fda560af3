"""The wall time and peak memory of a command."""

import os
import statistics
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

# A child inherits its parent's peak memory, so a small process of its own starts it.
_STOPWATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(status, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    @classmethod
    def median(cls, costs: Sequence["Cost"]) -> "Cost":
        return cls(*map(statistics.median, zip(*costs, strict=True)))

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MiB"


def cost_of(*command: object, status: int = 0) -> Cost:
    os.sync()  # or this command would wait for the disk to take what the one before it wrote
    words = [str(word) for word in command]
    # Importing Polars sets this variable here, and a user's shell would not have it.
    variables = {name: value for name, value in os.environ.items() if name != "_RJEM_MALLOC_CONF"}
    timed = subprocess.check_output([sys.executable, "-c", _STOPWATCH, *words], env=variables, text=True)
    ended, seconds, megabytes = timed.split()
    if int(ended) != status:
        sys.exit(f"{' '.join(words)} ended with status {ended}, not {status}")
    return Cost(float(seconds), float(megabytes))


def statujian(*arguments: object, status: int = 0) -> Cost:
    return cost_of(sys.executable, "-m", "statujian", *arguments, status=status)
