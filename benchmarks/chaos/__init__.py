"""Chaos testing: injects faults into running builds, and checks invariants afterwards."""
