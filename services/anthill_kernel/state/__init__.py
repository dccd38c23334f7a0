"""A colony's state: folds over its event log."""
