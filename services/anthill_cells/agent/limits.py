"""Tells from a conversation's steps when it has stalled or met a limit."""

from itertools import takewhile

from anthill.contracts.turn.turns import Outcome, Step

_REPEATS_WARNED, _MOST_REPEATS, _REPEATS_WITHIN = 3, 5, 20
_MOST_FAULTS, _MOST_TALK = 5, 3
_MOST_FAULTS_AT_FIRST = 3
_MOST_STEPS_UNCHANGED = 50
_LAST_STEPS = 5


def limit_met(replies: list[Step], max_steps: int, max_seconds: float) -> Outcome | None:
    faults = [step.fault for step in takewhile(lambda step: step.fault, reversed(replies))]
    if len(faults) == len(replies) >= _MOST_FAULTS_AT_FIRST and "cut_off" not in faults:
        return Outcome(kind="no_tools", detail=f"its first {len(faults)} replies had no usable tool call or edit")
    recent = replies[-_MOST_STEPS_UNCHANGED - 1 :]
    if faults[:_MOST_TALK] == ["talk"] * _MOST_TALK:
        detail = f"it only talked, and last {replies[-1].lines[0]}"
    elif len(faults) >= _MOST_FAULTS:
        detail = f"its last replies {'were cut off' if faults[0] == 'cut_off' else 'had no usable call'}"
    elif replies and repeats(replies[-1].fingerprint, replies) >= _MOST_REPEATS:
        detail = f"it made the same call {_MOST_REPEATS} times: {replies[-1].lines[0]}"
    elif len(recent) > _MOST_STEPS_UNCHANGED and len({step.commit for step in recent}) == 1:
        detail = f"it changed no file in {_MOST_STEPS_UNCHANGED} steps"
    elif len(replies) >= max_steps:
        detail = f"it used all of its {max_steps} steps"
    elif max_seconds and sum(step.seconds for step in replies) >= max_seconds:
        detail = f"it used all of its {max_seconds / 60:.0f} minutes"
    else:
        return None
    return Outcome(kind="stalled", detail=detail)


def repeats(fingerprint: str, replies: list[Step]) -> int:
    """To read again what has been masked is no repeat."""
    recent = replies[-_REPEATS_WITHIN:]
    return sum(
        bool(fingerprint) and step.fingerprint == fingerprint for step in recent if step.masked == recent[-1].masked
    )


def warning(step: Step, earlier: list[Step], max_steps: int) -> str:
    """What the ant is told with the step's results."""
    if (count := repeats(step.fingerprint, [*earlier, step])) >= _REPEATS_WARNED:
        return f"You have now done exactly this {count} times. Try something else."
    return f"You have {_LAST_STEPS} replies left. Finish, and submit." * (len(earlier) + 1 == max_steps - _LAST_STEPS)
