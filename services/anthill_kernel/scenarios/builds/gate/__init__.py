"""The merge gate: tests each candidate (trials.py), votes among those that pass (voting.py) and merges (merge.py)."""
