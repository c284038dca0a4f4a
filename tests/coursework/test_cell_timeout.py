import subprocess
import sys

import pytest

SCRIPT = """
import signal
from IPython import InteractiveShell
from cmwidget.coursework.cell_timeout import limit_cell_duration

signal.signal(signal.SIGINT, signal.default_int_handler)
shell = InteractiveShell.instance()
limit_cell_duration(shell, 1)
assert isinstance(shell.run_cell("while True: pass").error_in_exec, KeyboardInterrupt)
assert shell.run_cell("1 + 1").result == 2
"""


@pytest.mark.slow
def test_infinite_loop_is_interrupted_and_the_next_cell_runs():
    process = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, timeout=120)
    assert process.returncode == 0, process.stderr
