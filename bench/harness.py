"""The records that a benchmark module yields, and the functions that time and format them.

A module has ``generate_jobs()``, which yields :class:`Job` objects. A job creates its input when it
is run, so a filtered job costs nothing. A module that can use real data also has
``generate_data_jobs(directory)``.
"""

import gc
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

HEADER = (
    "| Job | cmwidget | Peer | Peer's | Ratio | Target | Met |\n|---|---:|---|---:|---:|---:|---|"
)
FRAME_SECONDS = 1 / 60
#: A peer that takes longer than this many seconds is timed once.
_MAX_REPEATED_SECONDS = 2

type Unit = Literal["s", "bytes"]


@dataclass(frozen=True)
class Result:
    """The time or memory of cmwidget, and that of a peer or a limit."""

    value: float
    peer_name: str
    peer_value: float
    #: The minimum ``ratio``, or ``None`` if the job has no target.
    target: float | None = None
    unit: Unit = "s"
    _: KW_ONLY
    #: Whether a result within one display frame also meets the target.
    accepts_one_frame: bool = False

    @property
    def ratio(self) -> float:
        return self.peer_value / self.value if self.value else float("inf")

    @property
    def is_target_met(self) -> bool | None:
        if self.target is None:
            return None
        return self.ratio >= self.target or (self.accepts_one_frame and self.value <= FRAME_SECONDS)


class Job(NamedTuple):
    name: str
    #: Returns a comparison with a peer, or the seconds that a call takes at several sizes.
    run: Callable[[], Result | list[float]]


def time_call(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def measure_min_time(call: Callable[[], Any], duration: float = 0.5, min_runs: int = 3) -> float:
    """Repeat ``call`` for ``duration`` seconds. Other processes only add time, so take the min."""
    timings: list[float] = []
    gc.collect()
    deadline = time.perf_counter() + duration
    while len(timings) < min_runs or time.perf_counter() < deadline:
        timings.append(time_call(call))
    return min(timings)


def compare_timings(
    call: Callable[[], Any],
    peer_name: str,
    call_peer: Callable[[], Any],
    target: float | None,
    check_results: Callable[[Any, Any], None] = np.testing.assert_allclose,
    round_count: int = 2,
) -> Result:
    """Time both calls in alternating rounds, after ``check_results`` accepts their results."""
    check_results(call(), call_peer())
    seconds = peer_seconds = float("inf")
    for index in range(round_count):
        seconds = min(seconds, measure_min_time(call, 0.3, 2))
        if not index or peer_seconds < _MAX_REPEATED_SECONDS:
            peer_seconds = min(peer_seconds, measure_min_time(call_peer, 0.3, 1))
    return Result(seconds, peer_name, peer_seconds, target)


def run_in_subprocess(code: str, *flags: str) -> str:
    """Return the standard output of ``code`` in a new interpreter."""
    command = [sys.executable, *flags, "-c", code]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _format_quantity(value: float, unit: Unit) -> str:
    if unit == "s":
        scaled, symbol = value * 1e3, "ms"
    else:
        scaled, symbol = (value / 1e6, "MB") if value >= 1e6 else (value / 1e3, "kB")
    return f"{scaled:,.0f} {symbol}" if scaled >= 100 else f"{scaled:.3g} {symbol}"


def format_row(name: str, result: Result | list[float]) -> str:
    """Return one row of a Markdown table."""
    if isinstance(result, list):
        cells = [_format_quantity(seconds, "s") for seconds in result]
    else:
        target = "" if result.target is None else f"{result.target:.3g}×"
        cells = [
            _format_quantity(result.value, result.unit),
            result.peer_name,
            _format_quantity(result.peer_value, result.unit),
            f"{result.ratio:,.0f}×" if result.ratio >= 100 else f"{result.ratio:.3g}×",
            f"{target} or 1 frame" if result.accepts_one_frame else target,
            {None: "", True: "yes", False: "**no**"}[result.is_target_met],
        ]
    return f"| {' | '.join([name, *cells])} |"
