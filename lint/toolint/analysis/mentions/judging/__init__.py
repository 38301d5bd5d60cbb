"""Decides which of the candidate words that `scan` found in a role's texts are meant as tools.

The decision is a table of named rules, and the first rule that applies gives the verdict. `judge.py` puts the parts of
the table in order. `tests/analysis/data/wording_rules.txt` has examples of every rule.
"""
