"""Benchmarks. Each job runs beside its peer, on the same input, after their results agree."""
