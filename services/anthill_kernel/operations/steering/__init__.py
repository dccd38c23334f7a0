"""Steering a running colony: pause, step, pace, extend, hints, allowed servers and baselines."""
