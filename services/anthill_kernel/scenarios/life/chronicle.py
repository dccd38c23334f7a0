"""Writes a life colony's chronicle: its projects, births and deaths."""

from anthill.events import Event, ants, life
from anthill.events.colony import ColonyCreated, Ending
from anthill_kernel.views.chronicle.reporter import FrontPage, Reporter, counted, quoted, sentence

_OUTCOMES = {
    "served": ("opens for business", "It passed its tests, and was served.", 4),
    "unserved": ("is built, but not served", "It passed its tests, but could not be served.", 2),
    "failed": ("comes to nothing", "It was not finished.", 1),
    "dropped": ("is dropped", "It was given up.", 0),
}


class LifeReporter(Reporter):
    masthead = "The Colony Observer"
    sections = ("Projects", "Births and deaths", "Notices")

    def __init__(self, created: ColonyCreated) -> None:
        super().__init__(created)
        self._alive = set(created.ants)
        self._latest: tuple[str, int] | None = None
        """The last project to be served, and the event that says so."""

    def take(self, event: Event) -> None:
        match event.payload:
            case life.ProjectBegun(ant_id=ant, idea=idea):
                self.tally["begun"] += 1
                text = f"{ant} proposed it: {quoted(idea.description)}"
                self.file("Projects", 4, f"Work begins on {idea.name}", text, ("project", idea.name))
            case life.ProjectEnded(name=name, status=status, detail=detail):
                self.tally[status] += 1
                self._latest = (name, event.seq) if status == "served" else self._latest
                headline, text, weight = _OUTCOMES[status]
                self.follow_up(("project", name), f"{text} {sentence(detail)}".strip(), f"{name} {headline}", weight)
            case life.ProjectRetired(name=name):
                self.follow_up(("project", name), "It has since closed, to make room for a newer one.", weight=-2)
            case life.ProposalRefused(ant_id=ant, idea=idea, like=like):
                self.tally["refused"] += 1
                text = f"{ant} proposed {idea.name}, which was too like {like}."
                self.file("Projects", 2, "An idea is not new enough", text, "refused")
            case life.NotePosted(author=author, text=text):
                self.quote(1, text, author, "on the board")
            case ants.AntBorn(ant_id=ant, parent_id=parent):
                self._alive.add(ant)
                if parent:
                    self.tally["born"] += 1
                    text = f"The colony then had {counted(len(self._alive), 'ant')}."
                    self.file("Births and deaths", 3, f"{ant} is born to {parent}", text)
            case ants.AntDied(ant_id=ant, reason=reason, killed=killed):
                self._alive.discard(ant)
                self.tally["died"] += 1
                headline = f"{ant} {'is retired' if killed else 'dies'}"
                self.file("Births and deaths", 5, headline, f"The cause: {sentence(reason)}")

    def front_page(self, ending: Ending | None) -> FrontPage:
        begun, served = self.tally["begun"], self.tally["served"]
        lead = f"A colony of {counted(len(self._alive), 'ant')}, with no goal but its own,"
        if not begun:
            return FrontPage(
                "No project was begun" if ending else "Ants look for an idea", f"{lead} has begun no project."
            )
        lead = f"{lead} has begun {counted(begun, 'project')} and served {served or 'none'}."
        if self._latest is None:
            return FrontPage(
                "Nothing was served" if ending else "Ants build, with nothing served yet", lead, [self.seq]
            )
        name, seq = self._latest
        return FrontPage(f"{name} is the colony's {'first' if served == 1 else 'latest'} app", lead, [seq])

    def figures(self) -> dict[str, int | str]:
        return {
            "Ants alive": len(self._alive),
            "Births": self.tally["born"],
            "Deaths": self.tally["died"],
            "Projects begun": self.tally["begun"],
            "Projects served": self.tally["served"],
            "Ideas refused": self.tally["refused"],
        }
