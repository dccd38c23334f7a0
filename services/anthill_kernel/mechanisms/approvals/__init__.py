"""Approvals: actions that wait for a person to allow or deny them."""
