"""The `quiz` scenario, or coordination lab: ants with partial records, and a board. See docs/lab.md."""
