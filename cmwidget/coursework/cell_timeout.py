"""Interrupt a kernel's cell that exceeds a time limit."""

import _thread
from threading import Timer
from typing import Any


def limit_cell_duration(shell: Any, seconds: float) -> None:
    """Raise ``KeyboardInterrupt`` in any later cell of IPython's ``shell`` after ``seconds``."""
    timers: list[Timer] = []

    def start_timer() -> None:
        timers.append(Timer(seconds, _thread.interrupt_main))
        timers[-1].start()

    def cancel_timers() -> None:
        while timers:
            timers.pop().cancel()

    shell.events.register("pre_execute", start_timer)
    shell.events.register("post_execute", cancel_timers)
