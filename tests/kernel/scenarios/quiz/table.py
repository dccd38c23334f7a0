"""The scenario with no stack around it: ants take their calls in turn, and the log is a list."""

import asyncio

from anthill.base.errors import Refusal
from anthill.contracts.kernel.castes import Caste
from anthill.contracts.scenarios.quiz import QuizRequest
from anthill.contracts.turn.models import Message, ModelInfo, Spend
from anthill.contracts.turn.turns import Outcome
from anthill.detector.fold import Detector
from anthill.events.board import TurnEnded, TurnOpened
from anthill.events.colony import ColonyCreated, ModelFound, RoundStarted
from anthill_cells.replies.structured import read_json
from anthill_kernel.scenarios.quiz import creation, interventions, views
from anthill_kernel.scenarios.quiz.scenario import Quiz
from anthill_kernel.scenarios.quiz.state import QuizState
from anthill_kernel.state.colony import Colony
from tests.harness.quiz import SMALL, Sees


def outcome_of(text, schema):
    transcript = [Message(role="assistant", content=text)]
    try:
        return Outcome(kind="answered", data=read_json(text, schema), transcript=transcript)
    except Refusal as refusal:
        return Outcome(kind="unusable", detail=str(refusal), transcript=transcript)


class Table:
    def __init__(self, ant, before=None, window=8192, **settings):
        """`before` has the intervention that comes before each round, by its number."""
        self.log, self.specs = [], []
        asyncio.run(self._run(ant, before or {}, window, QuizRequest(seed=1, settings=SMALL | settings)))
        self.view = views.view(self.colony)
        detector = Detector()
        for event in self.log:
            detector.apply(event)
        self.found = detector.fingerprint()

    def events(self, kind):
        return [event.payload for event in self.log if event.type == f"quiz.{kind}"]

    @property
    def prompts(self):
        return ["\n".join(message.content for message in spec.messages) for spec in self.specs]

    async def append(self, events):
        self.log += events

    async def save_snapshot(self, *_):
        pass

    async def _run(self, ant, before, window, request):
        asked, first = creation.colony_for(request, Caste())
        created = ColonyCreated(request=asked, ants=[agent.agent_id for agent in asked.agents], scenario="quiz")
        self.colony = colony = await Colony.create(self, "table", created, QuizState, *first.first)
        model = ModelInfo(name="scripted", window=window, slots=1, prefill=False, pin="own")
        await colony.record(ModelFound(model=model), cause=1)
        quiz, state = Quiz(colony), colony.state
        while not quiz.success():
            await colony.record(RoundStarted(round=state.round + 1), cause=1)
            if state.round in before:
                await colony.record(*interventions.intervene(state, colony.work, before[state.round]), cause=None)
            await quiz.decompose()
            for task in state.open_tasks:
                self.specs.append(spec := (await quiz.brief(task, [])).spec)
                ids = {"turn_id": f"turn-{len(self.specs)}", "task_id": task.id}
                turn = TurnOpened(**ids, ant_id=task.ant_id, purpose="answer", commit="", window=window, spec="")
                await colony.record(turn, cause=1)
                outcome = outcome_of(ant(Sees.of(self.prompts[-1])), spec.reply.json_schema)
                ended = TurnEnded(**ids, kind=outcome.kind, detail="", outcome="", spend=Spend())
                await colony.record(ended, *quiz.handle_outcome(turn, outcome), cause=1)
        self.ending = quiz.success()
