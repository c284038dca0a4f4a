"""The benchmark's table format, and its list of targets."""

import pytest

from bench.harness import Result, format_row
from bench.targets import JOB_NAMES_BY_MODULE, generate_target_jobs


def test_every_target_names_a_job():
    expected = [name for names in JOB_NAMES_BY_MODULE.values() for name in names]
    assert [job.name for job in generate_target_jobs()] == expected


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (Result(0.01, "peer", 0.2, 10), "10 ms | peer | 200 ms | 20× | 10× | yes"),
        (Result(0.01, "peer", 0.05, 10), "10 ms | peer | 50 ms | 5× | 10× | **no**"),
        (
            Result(0.01, "peer", 0.05, 10, accepts_one_frame=True),
            "10 ms | peer | 50 ms | 5× | 10× or 1 frame | yes",
        ),
        (Result(5e5, "peer", 2e6, unit="bytes"), "500 kB | peer | 2 MB | 4× |  | "),
    ],
)
def test_row_states_whether_the_target_is_met(result, expected):
    assert format_row("Job", result) == f"| Job | {expected} |"
