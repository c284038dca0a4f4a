"""Run the benchmarks and print Markdown tables. A ratio above 1 is in cmwidget's favour."""

import argparse
from importlib import import_module
from pathlib import Path

from bench.harness import HEADER, Job, format_row
from bench.targets import generate_target_jobs

MODULE_NAMES = [
    "browser",
    "drawing",
    "core",
    "probabilities",
    "error_analysis",
    "groups",
    "multilabel",
    "nested",
    "calls",
    "coursework",
    "memory",
]


def collect_tables(data_directory: Path | None) -> dict[str, tuple[str, list[Job]]]:
    """Return the heading and the jobs of each module, by its name."""
    tables = {}
    for name in MODULE_NAMES:
        module = import_module(f"bench.{name}")
        jobs = list(module.generate_jobs())
        if data_directory and hasattr(module, "generate_data_jobs"):
            jobs += module.generate_data_jobs(data_directory)
        title = module.__doc__.splitlines()[0].rstrip(".")
        tables[name] = f"\n### {title}\n\n{getattr(module, 'HEADER', HEADER)}", jobs
    return tables


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--only", default="", help="a substring of a job's or a module's name")
    selection = parser.add_mutually_exclusive_group()
    selection.add_argument(
        "--targets", action="store_true", help="print only the table of docs/performance.md"
    )
    selection.add_argument(
        "--data",
        type=Path,
        help="a directory of real labels: NAME_original_labels.npy, each with its "
        "NAME_pyx_argmax_predicted_labels.npy or NAME_pyx.npy",
    )
    options = parser.parse_args()
    if options.data and not options.data.is_dir():
        parser.error(f"--data {options.data} is not a directory")
    if options.targets:
        tables = {"": (HEADER, list(generate_target_jobs()))}
    else:
        tables = collect_tables(options.data)
    job_count = 0
    for module_name, (heading, jobs) in tables.items():
        matches = [x for x in jobs if options.only.lower() in f"{module_name} {x.name}".lower()]
        job_count += len(matches)
        if matches:
            print(heading)
        for job in matches:
            print(format_row(job.name, job.run()), flush=True)
    if not job_count:
        parser.error(f"no job's name contains {options.only!r}")


if __name__ == "__main__":
    main()
