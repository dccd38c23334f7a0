"""Keys, and the one place that says who may call which of the kernel's routes."""
