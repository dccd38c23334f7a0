"""Reads the goal, and decides what a result may claim."""
