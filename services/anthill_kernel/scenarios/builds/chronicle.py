"""Writes a build's chronicle: merges, rejections, and what governance did about stuck tasks."""

from anthill.base.text import clipped
from anthill.events import Event, Payload, board, build, castes, colony, governance, society
from anthill_kernel.views.chronicle.reporter import FrontPage, Reporter, counted, listed, quoted, sentence

_ENDINGS = {
    "verified": "The check passes",
    "self_tested": "The colony passes its own tests",
    "needs_review": "The work awaits a person's review",
    "stalled": "Work stalls",
    "budget_exhausted": "The budget runs out",
    "stopped": "Work is called off",
    "failed": "The colony fails",
}
_REJECTIONS = {
    "guarded": "touched guarded files",
    "regression": "broke a test that had passed",
    "denied": "was denied by a person",
}
_FINDINGS = {
    "stall": "Work stalls",
    "loop": "Ants go round in circles",
    "convergence": "Ants all try the same thing",
    "tunnel_vision": "Ants keep looking in one place",
}


class BuildReporter(Reporter):
    masthead = "The Anthill Gazette"
    sections = ("The work", "The gate", "Councils and orders", "Society", "Notices")

    def __init__(self, created: colony.ColonyCreated) -> None:
        super().__init__(created)
        self._round = 0
        self._score: tuple[int, int, int] | None = None
        """How many tests pass, how many fail, and the `seq` of the event that says so."""
        self._titles: dict[str, str] = {}
        self._attempts: dict[str, int] = {}
        self._turns: dict[str, str] = {}
        """The ant of each open turn."""
        self._author: tuple[int, str] = 0, ""
        """The `seq` and the ant of the turn that ended last."""
        self._candidates: dict[str, tuple[str, str]] = {}
        """The task and the ant of each candidate at the gate."""

    def when(self) -> str:
        return f"Round {self._round}" if self._round else "Before the first round"

    def take(self, event: Event) -> None:
        match event.payload:
            case board.TurnOpened() as turn:
                self._turns[turn.turn_id] = turn.ant_id
                is_attempt = not (turn.aside or turn.continues)
                self._attempts[turn.task_id] = self._attempts.get(turn.task_id, 0) + is_attempt
            case board.TurnStepped(sources=sources):
                self.tally["steps"] += not sources
            case board.TurnEnded() as ended:
                self._report_ending(ended)
            case build.CandidateSubmitted(candidate_id=candidate, task_id=task, summary=summary):
                ant = self._author[1] if event.cause == self._author[0] else ""
                self._candidates[candidate] = task, ant
                self.quote(3, summary, ant or "An ant", f"handing in its work on {self._title(task)}")
            case build.CandidateRejected() as rejected:
                self._report_rejection(rejected)
            case board.TaskPosted(task_id=task, title=title):
                self._titles[task] = clipped(title, 80)
            case board.TaskClosed(task_id=task):
                self._titles.pop(task, None)
                self._attempts.pop(task, None)
            case colony.RoundStarted(round=number):
                self._round = number
            case build.Merged() as merged:
                self._report_merge(merged)
            case build.HeadRechecked(score=score):
                self._update_score(score)
            case other:
                self._report_work(other)
                self._report_governance(other)

    def front_page(self, ending: colony.Ending | None) -> FrontPage:
        goal, changes = f"The goal: {quoted(self.request.task)}", counted(self.tally["merged"], "change")
        if self._score is None:
            headline = _ENDINGS.get(ending.status, "It is over") if ending else "A colony is given its goal"
            return FrontPage(headline, f"{goal} The check has not been measured.", [1])
        passing, failing, seq = self._score
        score = f"{passing:,} of {counted(passing + failing, 'test')} passing"
        headline = f"{_ENDINGS.get(ending.status, 'It is over') if ending else 'Work goes on'}, with {score}"
        lead = f"{goal} In {counted(self._round, 'round')} the gate has let in {changes}"
        return FrontPage(headline, f"{lead} and turned away {self.tally['rejected'] or 'none'}.", [1, seq])

    def figures(self) -> dict[str, int | str]:
        tests = {"Tests passing": self._score[0], "Tests failing": self._score[1]} if self._score else {}
        changes = {"Changes merged": self.tally["merged"], "Changes turned away": self.tally["rejected"]}
        steps = {"Steps with tools": self.tally["steps"]} if self.tally["steps"] else {}
        return {**tests, **changes, **steps, "Unusable replies": self.tally["unusable"], "Rounds": self._round}

    def _update_score(self, score: build.Score) -> str:
        self._score = score.passing, len(score.failing), self.seq
        return f"{counted(score.passing, 'test')} passing and {len(score.failing) or 'none'} failing"

    def _title(self, task: str) -> str:
        return f"“{self._titles[task]}”" if task in self._titles else task

    def _report_ending(self, ended: board.TurnEnded) -> None:
        ant = self._turns.pop(ended.turn_id, "")
        self._author = self.seq, ant
        self.tally["unusable"] += ended.kind == "unusable"
        if ended.kind == "stalled":
            headline = f"{ant or 'An ant'} stalls on {self._title(ended.task_id)}"
            self.file("The work", 4, headline, sentence(ended.detail), ("stalled", ended.task_id))

    def _report_merge(self, merged: build.Merged) -> None:
        landed = [self._candidates.pop(candidate, ("a task", "")) for candidate in merged.candidate_ids]
        tasks, ants = ([*dict.fromkeys(filter(None, each))] for each in zip(*landed or [("", "")], strict=True))
        gain = merged.score.passing - (self._score[0] if self._score else 0)
        attempts = sum(self._attempts.get(task, 0) for task in tasks)
        self.tally["merged"] += len(landed)
        who = f"{listed(ants)} land{'s' * (len(ants) == 1)}" if ants else "The colony lands"
        what = f"a fix for {counted(gain, 'test')}" if gain > 0 else "a change"
        effort = f" after {counted(attempts, 'attempt')}" if attempts else ""
        text = f"Work on {listed([*map(self._title, tasks)])} cleared the gate{effort}."
        weight = 6 + min(3, max(0, gain) / 4 + attempts / 10)
        self.file("The work", weight, f"{who} {what}", f"{text} That left {self._update_score(merged.score)}.")

    def _report_rejection(self, rejected: build.CandidateRejected) -> None:
        task, ant = self._candidates.pop(rejected.candidate_id, ("a task", ""))
        self.tally["rejected"] += 1
        if fault := _REJECTIONS.get(rejected.reason):
            text = f"It came from {ant or 'an ant'}, for {self._title(task)}. The gate's reason: "
            headline = f"The gate stops a change that {fault}"
            self.file("The gate", 5, headline, text + sentence(rejected.detail), rejected.reason)

    def _report_work(self, payload: Payload) -> None:
        match payload:
            case build.FirstCheckRan(score=score, tests_first=tests_first):
                found = f"The first run of the check had {self._update_score(score)}."
                text = "No failing test showed the goal, so the colony had to prove it." if tests_first else found
                self.file("The work", 10, "Work begins", text)
            case build.ModeChosen(mode=mode, reason=reason):
                self.file("Notices", 3, f"The ants work in {mode} mode", sentence(f"That is because {reason}"), "mode")
            case build.TestsWritten(files=files) if files:
                self.file("The work", 9, "The tester writes the tests", f"They are in {listed(files)}.")
            case build.FlakyFound(tests=tests):
                text = f"{listed(tests)} both passed and failed on the same code."
                self.file("The gate", 6, f"{counted(len(tests), 'test')} cannot be trusted", text)
            case build.VoteHeld(task_id=task, clusters=clusters) if len(clusters) > 1:
                fixes = f"{sum(map(len, clusters))} fixes for {self._title(task)} passed"
                text = f"{fixes}, and behaved in {len(clusters)} ways. The vote was settled by: {payload.reason}."
                self.file("The gate", 4, "Rival fixes go to a vote", text)
            case build.GoalReviewed(missing=missing) if missing:
                self.file("The gate", 7, "The reviewer finds work undone", " ".join(map(sentence, missing)))
            case build.GoalReviewed(unusable=""):
                self.file("The gate", 5, "The reviewer finds nothing undone", "It read the goal and the change.")
            case build.GoalReviewed(unusable=why):
                self.file("The gate", 5, "The review is unusable", sentence(why))
            case build.GoalLeft(caveat=caveat):
                self.file("The work", 6, "An ant changes nothing more", f"It said: {quoted(caveat)}")
            case colony.ColonyEnded(ending=ending) if ending.headline != ending.summary:
                text = " ".join(map(sentence, ending.summary.split("\n")[1:]))
                self.file("The gate", 11, "What the result rests on", text)
            case castes.AdviceGiven(task_id=task, caste=caste, text=text):
                self.quote(1, text, f"The {caste}", f"advising on {self._title(task)}")

    def _report_governance(self, payload: Payload) -> None:
        match payload:
            case governance.TaskDiagnosed(task_id=task, finding=finding, reason=reason):
                headline = f"{_FINDINGS[finding]} on {self._title(task)}"
                self.file("Councils and orders", 4, headline, sentence(reason), ("trouble", task))
            case governance.TaskOrdered(task_id=task, reason=reason, council_id=None):
                self.follow_up(("trouble", task), sentence(reason))
            case governance.CouncilCalled(council_id=council, task_id=task, reason=reason):
                self.file("Councils and orders", 7, f"A council sits on {self._title(task)}", sentence(reason), council)
            case governance.CouncilSpoke(council_id=council, role=role, text=text, usable=True):
                self.quote(2, text, f"The {role}", f"in {council}")
            case governance.CouncilDecided(council_id=council, action=action, reason=reason):
                self.follow_up(council, f"Its verdict was “{action.replace('_', ' ')}”, because: {quoted(reason)}")
            case governance.CouncilAdjourned(council_id=council, reason=reason):
                self.follow_up(council, f"It rose with no verdict. {sentence(reason)}")
            case governance.CouncilMeasured(council_id=council, regret_before=before, regret_after=after):
                self.follow_up(council, f"Regret then went from {before:.2f} to {after:.2f}.")
            case society.InstitutionFounded(institution_id=name, members=members):
                self.file("Society", 3, "An institution is founded", f"{listed(members)} became {name}.", name)
            case society.InstitutionDissolved(institution_id=name, reason=reason):
                self.follow_up(name, f"It has since dissolved: {sentence(reason)}")
