"""Memory, and the size of a widget's state."""

import json
import tempfile
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bench.harness import Job, Result, run_in_subprocess
from cmwidget import ConfusionMatrix

# On Linux a child inherits its parent's ru_maxrss, so the process's own peak is read from /proc.
PRINT_PEAK_CODE = """
import pathlib, re, resource, sys
if sys.platform == "linux":
    status = pathlib.Path("/proc/self/status").read_text()
    print(1024 * int(re.search(r"VmHWM:\\s*(\\d+)", status)[1]))
else:
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
MANY_CLASSES_CODE = """
import numpy as np, cmwidget as cmw
rng = np.random.default_rng(0)
y_true, noise = rng.integers(20_000, size=(2, 10**6))
y_pred = np.where(rng.random(10**6) < 0.3, y_true, noise)
cm = cmw.ConfusionMatrix.from_predictions(y_true, y_pred)
assert cm.score("accuracy") == (y_true == y_pred).mean()
assert "20,000 classes" in str(cm.report(intervals=True))
low, high = cm.interval("kappa_quadratic")
assert low < cm.score("kappa_quadratic") < high
"""
WIDGET_CODE = "cm.widget()._repr_mimebundle_()\n"
GROUPS_CODE = """
groups = cm.by_group(rng.integers(5000, size=10**6))
assert len(groups.scores("f1", average="macro", zero_division=0)) == 5000
repr(groups)
groups.widget()._repr_mimebundle_()
"""
SCAN_CODE_BY_ENGINE = {
    "Polars": "import polars; data = polars.scan_parquet({path!r})",
    "DuckDB": "import duckdb; data = duckdb.read_parquet({path!r})",
}


def measure_process_peak(code: str) -> int:
    """Return the peak resident bytes of a new process that runs ``code``."""
    return int(run_in_subprocess(code + PRINT_PEAK_CODE).split()[-1])


def measure_allocation_peak(build_matrix) -> tuple[ConfusionMatrix, int]:
    tracemalloc.start()
    matrix = build_matrix()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return matrix, peak_bytes


def measure_counting(dtype) -> Result:
    y_true, y_pred = np.random.default_rng(0).integers(10, size=(2, 8_000_000)).astype(dtype)
    build_matrix = partial(ConfusionMatrix.from_predictions, y_true, y_pred)
    matrix, peak_bytes = measure_allocation_peak(build_matrix)
    assert matrix.counts.trace() == (y_true == y_pred).sum()
    return Result(peak_bytes, "the input", y_true.nbytes + y_pred.nbytes, 1, "bytes")


def measure_mask_counting(mask_count: int = 200) -> Result:
    mask = np.arange(16, dtype=np.uint8).reshape(4, 4).repeat(128, axis=0).repeat(128, axis=1)

    def generate_masks(axis):
        return (np.roll(mask, index, axis) for index in range(mask_count))

    build_matrix = partial(ConfusionMatrix.from_masks, generate_masks(0), generate_masks(1))
    matrix, peak_bytes = measure_allocation_peak(build_matrix)
    assert matrix.total == mask_count * mask.size
    return Result(peak_bytes, "all the masks", 2 * mask_count * mask.nbytes, 1, "bytes")


def measure_parquet_scan(engine: str, batch_count: int = 100) -> Result:
    names = pa.array([f"class {index}" for index in range(10)])
    y_true, y_pred = np.random.default_rng(0).integers(10, size=(2, 10**6))
    table = pa.table({"actual": names.take(y_true), "predicted": names.take(y_pred)})
    with tempfile.TemporaryDirectory() as directory:
        path = str(Path(directory, "predictions.parquet"))
        with pq.ParquetWriter(path, table.schema) as writer:
            for _ in range(batch_count):
                writer.write_table(table)
        peak_bytes = measure_process_peak(
            f"{SCAN_CODE_BY_ENGINE[engine].format(path=path)}; import cmwidget as cmw\n"
            "cm = cmw.ConfusionMatrix.from_predictions('actual', 'predicted', data=data)\n"
            f"assert cm.total == {batch_count * len(y_true)}\n"
            f"assert cm.counts.trace() == {batch_count * (y_true == y_pred).sum()}\n"
        )
    return Result(peak_bytes, "the limit", 1e9, 1, "bytes")


def measure_many_classes(extra_code: str = "") -> Result:
    peak_bytes = measure_process_peak(MANY_CLASSES_CODE + extra_code)
    return Result(peak_bytes, "the limit", 500e6, 1, "bytes")


def measure_widget_state() -> Result:
    y_true, y_pred = np.random.default_rng(0).integers(10, size=(2, 10**6))
    state = ConfusionMatrix.from_predictions(y_true, y_pred).widget().get_state()
    return Result(
        len(json.dumps(state, ensure_ascii=False).encode()), "the limit", 120e3, 1, "bytes"
    )


def generate_jobs() -> Iterator[Job]:
    yield Job("Memory added by counting 8M integers", partial(measure_counting, np.int64))
    yield Job("Memory added by counting 8M strings", partial(measure_counting, "U2"))
    yield Job("Memory added by counting 200 masks from a generator", measure_mask_counting)
    yield Job(
        "Peak memory of score, report and widget: 20,000 classes, 1M rows",
        partial(measure_many_classes, WIDGET_CODE),
    )
    yield Job(
        "Peak memory of the same in 5,000 groups",
        partial(measure_many_classes, WIDGET_CODE + GROUPS_CODE),
    )
    for engine in SCAN_CODE_BY_ENGINE:
        yield Job(
            f"Peak memory of 100M rows from Parquet, {engine}",
            partial(measure_parquet_scan, engine),
        )
    yield Job("Synced state of a ten-class widget, 1M rows", measure_widget_state)
