"""Made-up logs of any length, in which events come in an order that a build could give."""

import itertools
import random
from collections import Counter

from anthill.contracts.attention.routing import Edge
from anthill.contracts.kernel.colonies import BudgetConstraints, ColonyRequest
from anthill.contracts.turn.models import ModelInfo, Spend
from anthill.events import Event, ants, board, build, colony, society

COMMIT = "0" * 40


def made_up_log(colony_id, length, population=4, seed=0, agents=False):
    """It has not ended. Events are 50 ms apart."""
    story = itertools.islice(_Story(population, random.Random(seed), agents).payloads(), length)
    return [
        Event(colony_id=colony_id, seq=seq, ts=1.8e9 + seq / 20, cause=seq - 1 or None, payload=payload)
        for seq, payload in enumerate(story, 1)
    ]


class _Story:
    def __init__(self, population, dice, agents):
        self.agents, self.steps = agents, Counter()
        self.dice, self.ids, self.population = dice, itertools.count(1), population
        self.idle = [f"ant-{n}" for n in range(1, population + 1)]
        self.open, self.turns, self.gate = [], [], []
        self.passing = self.tokens = 0

    def payloads(self):
        request = ColonyRequest(
            task="A made-up run", max_rounds=None, budget_constraints=BudgetConstraints(max_total_tokens=10**8)
        )
        yield colony.ColonyCreated(request=request, ants=list(self.idle))
        yield colony.ColonyStarted()
        yield colony.ModelFound(model=ModelInfo(name="none", window=8192, slots=self.population, prefill=False))
        for number in itertools.count(1):
            yield colony.RoundStarted(round=number)
            while len(self.open) < max(2, self.population // 4):
                self.open.append(task := self._id("task"))
                yield board.TaskPosted(task_id=task, title=f"Make test_{task[5:]} pass", files=["a.py"], tests=[task])
            pairs = itertools.pairwise(self.open)
            edges = [
                Edge(source=a, target=b, score=self.dice.random(), heads={"file": 1}, reason="file a.py")
                for a, b in pairs
            ]
            yield society.AttentionRouted(
                round=number,
                season="sharp",
                edges=edges,
                dropped=[],
                order=list(self.open),
                broadcast=False,
                embedded=False,
            )
            for _ in range(self.population * 3):
                yield from self.dice.choices([self._open, self._end, self._judge, self._replace], [12, 10, 10, 0.2])[
                    0
                ]()
            yield colony.RoundAudited(regret=self.dice.random())

    def _id(self, kind):
        return f"{kind}-{next(self.ids)}" + "b" * (kind == "ant")

    def _take(self, pool):
        return pool.pop(self.dice.randrange(len(pool)))

    def _open(self):
        if self.idle and self.open:
            turn = board.TurnOpened(
                turn_id=self._id("turn"),
                task_id=self.dice.choice(self.open),
                ant_id=self._take(self.idle),
                purpose="fix",
                commit=COMMIT,
                window=8192,
                spec="0" * 32,
                conversation=self._id("conversation") if self.agents else None,
            )
            self.turns.append(turn)
            yield turn

    def _step(self, turn):
        self.steps[turn.turn_id] += 1
        yield board.TurnStepped(
            **turn.model_dump(include={"turn_id", "task_id", "ant_id"}),
            step=self.steps[turn.turn_id],
            lines=["read a.py:1-200"],
            commit=COMMIT,
            body="0" * 32,
        )

    def _end(self):
        if self.turns and self.agents and self.dice.random() < 0.8:
            yield from self._step(self.dice.choice(self.turns))
        elif self.turns:
            turn, self.tokens = self._take(self.turns), self.tokens + 200
            self.idle.append(turn.ant_id)
            others = ["paused", "stalled"] if self.agents else ["unusable"]
            kind = self.dice.choice(["answered"] * 3 + others) if turn.task_id in self.open else "cancelled"
            yield board.TurnEnded(
                turn_id=turn.turn_id,
                task_id=turn.task_id,
                kind=kind,
                detail="",
                outcome="0" * 32,
                spend=Spend(tokens=self.tokens),
                cost=Spend(tokens=200),
            )
            if kind in ("answered", "stalled"):
                self.gate.append(
                    build.CandidateSubmitted(
                        candidate_id=self._id("candidate"),
                        task_id=turn.task_id,
                        kind="code",
                        base=COMMIT,
                        commit=COMMIT,
                    )
                )
                yield self.gate[-1]

    def _judge(self):
        if self.gate:
            candidate = self._take(self.gate)
            if candidate.task_id not in self.open or self.dice.random() < 0.8:
                yield build.CandidateRejected(
                    candidate_id=candidate.candidate_id, reason="no_gain", detail="its tests still fail"
                )
                return
            self.open.remove(candidate.task_id)
            self.passing += 1
            yield build.CandidatePassed(candidate_id=candidate.candidate_id, fixed=1)
            score = build.Score(passing=self.passing, failing=self.open[:20], result="0" * 32)
            yield build.Merged(candidate_ids=[candidate.candidate_id], old=COMMIT, new=COMMIT, score=score)
            yield board.TaskClosed(task_id=candidate.task_id, reason="solved")

    def _replace(self):
        if len(self.idle) > 1:
            yield ants.AntDied(ant_id=self._take(self.idle), reason="it kept failing", killed=True)
            self.idle.append(self._id("ant"))
            yield ants.AntBorn(ant_id=self.idle[-1], parent_id=self.idle[0], traits={"temperament": 1}, replicated=True)
