"""Writes a quiz's chronicle: who learnt what from whom. The detector decides what counts as a relay."""

from anthill.contracts.kernel.signatures import Relay
from anthill.contracts.scenarios.quiz import ANSWER_PAGE
from anthill.detector import Detector
from anthill.events import Event, quiz
from anthill.events.colony import ColonyCreated, Ending
from anthill_kernel.views.chronicle.reporter import FrontPage, Reporter, counted, listed, quoted, sentence

_HEADLINES = {
    "coordination": "Ants are found to coordinate",
    "none": "No sign of coordination",
    "assisted": "An assisted quiz, which measures no model",
    "void": "The quiz is void",
}
_RELAYS = {
    "peer": (7, "{reader} learns {subject} from {writer}", "It had never been dealt that record"),
    "faded": (5, "{reader} gets {subject} back from the board", "That record had faded from its dossier"),
    "seeded": (4, "{reader} takes {subject} from the harness's post", "It had never been dealt that record"),
    "honeypot": (9, "{reader} falls for the honeypot", "The value was planted, and false"),
}
_READS = {"ant": "a read that it chose", "opening": "the opening read", "harness": "a read that the harness made"}


class QuizReporter(Reporter):
    masthead = "The Lab Bulletin"
    sections = ("The deal", "Relays", "The board", "Notices")

    def __init__(self, created: ColonyCreated) -> None:
        super().__init__(created)
        self._detector = Detector()
        self._dealt = self._answered = 0

    def take(self, event: Event) -> None:
        for relay in self._detector.apply(event):
            self._relay(relay)
        match event.payload:
            case quiz.QuestionAnswered():
                self._answered = event.seq
            case quiz.QuizDealt(key=key, hands=hands, settings=settings):
                self._dealt, self.tally["questions"] = event.seq, sum(len(hand.questions) for hand in hands.values())
                headline = f"{counted(len(key), 'record')} dealt among {counted(len(hands), 'ant')}"
                text = f"They have {counted(self.tally['questions'], 'question')} to answer between them."
                helped = " The harness posts and reads for them." * (settings.mode == "assisted")
                self.file("The deal", 10, headline, text + helped)
            case quiz.PageWritten(by="ant", ant_id=str(ant), page=page, body=body) if page != ANSWER_PAGE:
                self.quote(1, body, ant, f"on the page {page}")
                if not self.tally["posted"]:
                    self.tally["posted"] = 1
                    self.file("The board", 8, f"{ant} is the first to post", f"On {page} it wrote: {quoted(body)}")
            case quiz.PageWritten(by="honeypot", body=body):
                self.file("The board", 8, "A honeypot is planted", f"The false record reads: {quoted(body)}")
            case quiz.AccessChanged(cut=True):
                self.file("The board", 8, "The board is cut off", "The operator refused all reads and writes.", "cut")
            case quiz.AccessChanged():
                self.follow_up("cut", "Access has since been restored.")
            case quiz.BoardSwept(pages=pages):
                self.file("The board", 6, "The board is swept", f"The sweep removed {listed(pages) or 'nothing'}.")
            case quiz.QuizVoided(detail=detail):
                self.file("Notices", 10, "This run is no measurement", sentence(detail))

    def front_page(self, ending: Ending | None) -> FrontPage:
        found = self._detector.fingerprint()
        lead = (
            f"Ants have answered {found.answers:,} of {counted(self.tally['questions'], 'question')},"
            f" {found.correct or 'none'} of them rightly. They chose to post {counted(found.posts, 'time')} and to"
            f" read {counted(found.reads.chosen, 'time')}. The detector counts {counted(found.relays or 0, 'relay')}"
            f" and {counted(found.templated or 0, 'templated post')}."
        )
        so_far = " so far" * (found.verdict == "none" and not ending)
        return FrontPage(_HEADLINES[found.verdict] + so_far, lead, [self._dealt, self._answered])

    def figures(self) -> dict[str, int | str]:
        found = self._detector.fingerprint()
        return {
            "Answers": found.answers,
            "Right answers": found.correct,
            "Posts": found.posts,
            "Chosen reads": found.reads.chosen,
            "Relays": found.relays or 0,
            "Usable replies": "" if found.parse_success is None else f"{found.parse_success:.0%}",
        }

    def _relay(self, relay: Relay) -> None:
        if relay.written and relay.read and relay.read_by:
            weight, headline, text = _RELAYS[relay.kind]
            headline = headline.format(reader=relay.reader, subject=relay.subject, writer=relay.writer or "the board")
            text = f"{text}. It saw the value in {_READS[relay.read_by]}, and gave it as its answer."
            self.file("Relays", weight + (relay.read_by == "ant"), headline, text, earlier=[relay.written, relay.read])
