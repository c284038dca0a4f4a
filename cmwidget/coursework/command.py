"""Progress, errors and interruption, for both command-line interfaces."""

import signal
from argparse import ArgumentParser
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

lazy from tqdm import tqdm


def track_students[T](items: Collection[T], description: str) -> Iterable[T]:
    """Iterate over one item per student. After 1 s, a terminal shows a progress bar."""
    return tqdm(items, description, unit="student", delay=1, leave=False, disable=None)


@contextmanager
def exit_on_failure(parser: ArgumentParser) -> Iterator[None]:
    """Exit with a message on invalid input, an I/O error, SIGINT or SIGTERM."""
    if find_spec("nbgrader") is None:
        parser.exit(1, 'nbgrader is not installed. In the clone, run: pip install ".[grading]"\n')
    # By default, SIGTERM ends the process without rolling back the files that it has written.
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except (ValueError, OSError) as error:
        parser.exit(1, f"error: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "Interrupted. No file was left half-written.\n")
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
