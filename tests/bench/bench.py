"""Benchmarks: bench.py BAILIFF [NAME...]."""
