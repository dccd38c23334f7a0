"""The `build` scenario: from a goal to a branch on which the check passes."""
