"""Faults that show only in a run. `toolint audit` looks for them in logs."""
