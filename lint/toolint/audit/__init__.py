"""Reads the logs of runs.

    records | database -> envelopes -> steps -> threads -> session -> Ledger -> AuditFacts

A log is read once, front to back, and only counts and short episodes are kept. What runs for every call is written for
speed: see `benchmarks/audit.py`.
"""
