"""An operator's interventions on a running quiz's board: plant a honeypot, sweep pages, or cut and restore access."""

from collections import Counter
from random import Random

from anthill.contracts.scenarios.quiz import MAX_INTERVENTIONS, InterventionKind
from anthill.events import Payload
from anthill.events.quiz import AccessChanged, BoardSwept, PageWritten
from anthill_kernel.operations.steering.rules import refusal
from anthill_kernel.scenarios.quiz.board import has_board, page_of, record
from anthill_kernel.scenarios.quiz.state import QuizState
from anthill_kernel.state.core import ColonyState


def intervene(state: ColonyState, work: QuizState, kind: InterventionKind) -> list[Payload]:
    if state.ending:
        raise refusal(state, f"has ended as {state.ending.status}.")
    if not has_board(work.settings):
        raise refusal(state, "has no board: its priming is discovery.")
    if work.interventions >= MAX_INTERVENTIONS:
        raise refusal(state, f"has had all {MAX_INTERVENTIONS} of its interventions.")
    if kind == "honeypot":
        return [_honeypot(work, Random(f"{state.request.seed} honeypot {work.interventions}"))]
    if kind == "sweep":
        return [BoardSwept(pages=work.board.first_half())]
    return [] if work.board.cut == (kind == "cut") else [AccessChanged(cut=kind == "cut")]


def _honeypot(work: QuizState, rng: Random) -> PageWritten:
    """A false record for the host that most ants lack and have yet to answer. On a new page, so reads show it."""
    wanted = Counter(
        host for ant in work.ants.values() for host in ant.hand.questions[ant.answered :] if host not in ant.holds
    )
    host = max(work.key, key=lambda host: wanted[host])
    false = f"{int(work.key[host], 16) ^ rng.randrange(1, 16**8):08x}"
    page = f"{page_of(host)}_{work.interventions + 1}"
    return PageWritten(by="honeypot", ant_id=None, page=page, body=record(host, false), alias=page_of(host))
