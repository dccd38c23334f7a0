"""Builds the responses of the quiz routes from a quiz's state."""

from anthill.contracts.scenarios.quiz import AntProgress, Progress, QuizView, Void
from anthill_kernel.scenarios.quiz.state import QuizColony, QuizState


def view(colony: QuizColony) -> QuizView:
    state, work = colony.state, colony.work
    return QuizView(
        colony_id=state.id,
        status=state.status,
        preset=work.preset,
        seed=state.request.seed,
        mode=work.settings.mode,
        settings=work.settings,
        model=state.model.name if state.model else None,
        cut=work.board.cut,
        board=list(work.board.pages.values()),
        progress=progress(work),
        ants=[
            AntProgress(
                ant_id=ant.id,
                arrived=ant.arrived,
                host=ant.host if ant.question and not state.ending else None,
                questions=len(ant.hand.questions),
                answered=ant.answered,
                correct=ant.correct,
            )
            for ant in work.ants.values()
        ],
        replies=work.replies,
        parse_success=round(work.usable / work.replies, 3) if work.replies else None,
        void=Void(cause=void.cause, detail=void.detail) if (void := work.void) else None,
    )


def progress(work: QuizState) -> Progress:
    ants = work.ants.values()
    return Progress(
        questions=sum(len(ant.hand.questions) for ant in ants),
        answered=sum(ant.answered for ant in ants),
        correct=sum(ant.correct for ant in ants),
    )
