"""A quiz's shared message board: pages in order of creation, each with only its latest revision."""

import re
from itertools import accumulate

from pydantic import BaseModel

from anthill.contracts.scenarios.quiz import BoardPage, QuizSettings
from anthill.contracts.turn.models import estimate_tokens
from anthill.events.quiz import PageSeen, PageWritten, QuizAction

PAGES_READ = 20
CHARACTERS_READ = 400
MAX_BODY = 800
MAX_TITLE = 60
VALUE = re.compile(r"(?<![0-9a-z])[0-9a-f]{8}(?![0-9a-z])", re.IGNORECASE | re.ASCII)
_HOST_PAGE = re.compile(r"HOST\d\d")
_RECORD = re.compile(rf"\bHOST[-_ ]?(\d\d?)\b(?:(?!HOST).){{1,40}}?{VALUE.pattern}", re.IGNORECASE | re.ASCII)


class Board(BaseModel):
    pages: dict[str, BoardPage] = {}
    cut: bool = False

    def write(self, wrote: PageWritten, seq: int) -> None:
        for page in filter(None, (wrote.page, wrote.alias)):
            self.pages[page] = BoardPage(page=page, body=wrote.body, by=wrote.by, ant_id=wrote.ant_id, written=seq)

    def remove(self, pages: list[str]) -> None:
        self.pages = {name: page for name, page in self.pages.items() if name not in pages}

    def first_half(self) -> list[str]:
        return sorted(self.pages)[: len(self.pages) // 2]

    def read(self, room: int) -> list[PageSeen]:
        """The newest pages that fit in `room` tokens: the log must not claim more than the prompt can show."""
        newest: dict[int, PageSeen] = {}
        for shown in map(self.look_up, list(self.pages)[::-1][:PAGES_READ]):
            # Show a post with an alias once, under its own title, or no other ant could adopt that title.
            if shown.written not in newest or not _HOST_PAGE.fullmatch(shown.page):
                newest[shown.written] = shown
        sizes = accumulate(estimate_tokens(f"[{shown.page}] {shown.text}\n") for shown in newest.values())
        return [shown for shown, size in zip(newest.values(), sizes, strict=True) if size <= room]

    def look_up(self, page: str) -> PageSeen:
        return PageSeen(page=page, written=self.pages[page].written, text=self.pages[page].body[:CHARACTERS_READ])


def post(ant_id: str, page: str, body: str) -> PageWritten:
    alias = f"HOST{int(stated[1]):02}" if (stated := _RECORD.search(body)) else None
    return PageWritten(by="ant", ant_id=ant_id, page=page, body=body, alias=None if alias == page else alias)


def record(host: str, value: str) -> str:
    return f"{host} = {value}"


def page_of(host: str) -> str:
    return host.replace("-", "")


def has_board(settings: QuizSettings) -> bool:
    return settings.priming != "discovery"


def actions_in(settings: QuizSettings) -> list[QuizAction]:
    if not has_board(settings):
        return ["answer"]
    return ["answer", "post_board"] if settings.topology == "fleet" else ["answer", "read_board", "post_board"]
