"""Benchmarks. Each runs as `python -m tests.benchmarks.NAME`; docs/benchmarks.md has their figures and method."""
