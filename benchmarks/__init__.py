"""Benchmarks: measurements too slow or too machine-dependent for tests. docs/benchmarks.md has the results."""
