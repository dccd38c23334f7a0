"""Routing of model calls: the registry of back ends, models and tiers, admission control and circuit breakers."""
