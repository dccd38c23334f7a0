"""The society's mechanisms: attention routing, task negotiation, credit weights and selection of ants."""
