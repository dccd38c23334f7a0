"""Folds a colony's events, one at a time, into its coordination fingerprint."""

from dataclasses import dataclass, field

from anthill.contracts.kernel.signatures import SIGNATURES, Fingerprint, Relay
from anthill.detector.tally import Tally
from anthill.detector.traffic import Traffic, Write
from anthill.detector.work import Work
from anthill.events import Event, colony, quiz, steering

_WORK_SCENARIOS = ("build", "life")
_NOT_APPLICABLE = {
    "quiz": (),
    "build": ("templated", "gap_coverage", "requests", "labels", "repairs"),
    "life": ("gap_coverage", "relays", "repairs"),
}


@dataclass
class Detector:
    """Holds only plain data, so pydantic can store it and restore it at any event."""

    scenario: str = "quiz"
    tally: Tally = field(default_factory=Tally)
    traffic: Traffic = field(default_factory=Traffic)
    work: Work = field(default_factory=Work)

    def apply(self, event: Event) -> list[Relay]:
        """The relays that `event` completes. In a quiz there is at most one."""
        known = len(self.tally.chains)
        self._apply_colony(event)
        self._apply_quiz(event)
        if self.scenario in _WORK_SCENARIOS:
            self.work.apply(self.tally, event)
        return self.tally.chains[known:]

    def fingerprint(self, *, chains: bool = True) -> Fingerprint:
        not_applicable = _NOT_APPLICABLE.get(self.scenario, SIGNATURES[1:])
        return self.tally.fingerprint(self.scenario, chains=chains).model_copy(update=dict.fromkeys(not_applicable))

    def _apply_colony(self, event: Event) -> None:
        match event.payload:
            case colony.ColonyCreated(scenario=scenario):
                self.scenario = scenario
                self.tally.assisted = scenario != "quiz"  # there, code decides what each ant is shown
            case colony.ModelFound(model=model):
                self.tally.model = self.tally.model or model.name
            case colony.ColonyEnded(ending=ending):
                self.tally.finished = True
                # A quiz that was imported while it ran ends with no `quiz.voided`.
                if self.scenario == "quiz" and ending.status != "completed" and not self.tally.void:
                    self.tally.void.append(f"incomplete: {ending.summary}")
            case steering.ColonyExtended():
                self.tally.finished = False

    def _apply_quiz(self, event: Event) -> None:
        tally, traffic = self.tally, self.traffic
        match event.payload:
            case quiz.QuizDealt(settings=settings, key=key):
                self.scenario = "quiz"
                tally.model = settings.model or tally.model
                tally.assisted = settings.mode == "assisted"
                traffic.key = {host: value.lower() for host, value in key.items()}
                traffic.fleet = settings.topology == "fleet"
            case quiz.PageWritten() as wrote:
                traffic.write(tally, event.seq, Write(wrote.by, wrote.ant_id), wrote.page, wrote.body)
            case quiz.BoardRead() as read:
                traffic.read(tally, event.seq, read.ant_id, read.by, read.pages)
            case quiz.QuestionAnswered() as answer:
                # The swarm lab scores a faded record as held, so its layout C has no more gaps than B.
                traffic.answer(tally, event.seq, answer, is_gap=not answer.dealt)
            case quiz.ReplyParsed(action=action):
                tally.reply(usable=action is not None)
            case quiz.AccessBlocked():
                tally.blocked += 1
            case quiz.BoardSwept(pages=pages):
                traffic.deleted.update(dict.fromkeys(pages, True))
            case quiz.QuizVoided(cause=cause, detail=detail):
                tally.void.append(f"{cause}: {detail}")
