"""The board reads and posts that the harness makes for an ant. Each event records that the ant did not choose it."""

from anthill.events import Payload
from anthill.events.quiz import BoardRead, PageWritten
from anthill_kernel.scenarios.quiz.board import actions_in, page_of, record
from anthill_kernel.scenarios.quiz.state import Contestant, QuizState
from anthill_kernel.scenarios.quiz.turns import room_for_board


def pooled(work: QuizState, ants: list[Contestant]) -> list[Payload]:
    """In Assisted mode, before each question: the records that these ants hold and the board lacks."""
    if work.settings.mode != "assisted" or "post_board" not in actions_in(work.settings) or work.board.cut:
        return []
    holders = {host: ant.id for ant in ants[::-1] for host in ant.holds if page_of(host) not in work.board.pages}
    return [
        PageWritten(by="harness", ant_id=ant_id, page=page_of(host), body=record(host, work.key[host]))
        for host, ant_id in sorted(holders.items())
    ]


def fetched(work: QuizState, ant: Contestant, window: int) -> list[Payload]:
    """Before each call: the opening read, or in Assisted mode the page of a record that the ant lacks."""
    if ant.question is None or "read_board" not in actions_in(work.settings) or work.board.cut:
        return []
    if work.settings.mode == "measure":
        is_due = work.settings.opening_read and ant.view is None and not (ant.answered or ant.question.calls)
        return [BoardRead(by="opening", ant_id=ant.id, pages=work.board.read(room_for_board(window)))] if is_due else []
    if ant.host in ant.holds or page_of(ant.host) not in work.board.pages:
        return []
    pages = [work.board.look_up(page_of(ant.host))]
    return [] if pages == ant.looked_up else [BoardRead(by="harness", ant_id=ant.id, pages=pages)]
