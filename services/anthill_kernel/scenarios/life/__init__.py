"""The `life` scenario: a colony with no goal, whose ants propose projects, build them and serve them."""
