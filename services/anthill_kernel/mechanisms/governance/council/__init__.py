"""Five short turns that end in a typed verdict. It knows a scenario only by its `Charter`."""
