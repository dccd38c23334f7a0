"""The `build` scenario: from a goal to a branch on which the check passes. Start at scenario.py.

attempts/prompts.py builds a prompt, gate/trials.py tests a candidate, and gate/merge.py merges it.
"""
