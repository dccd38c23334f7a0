"""Builds a quiz's log, an action at a time."""

import asyncio

from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.contracts.kernel.signatures import SIGNATURES
from anthill.contracts.scenarios.quiz import QuizSettings
from anthill.detector import Detector
from anthill.detector.lab_export import lab_log
from anthill.events import Event, colony, quiz

KEY = {f"HOST-{n:02}": f"{n}a{n}b{n}c{n}d" for n in range(1, 5)}
FALSE = "0badf00d"
DOSSIERS = {"ann": ["HOST-01", "HOST-02"], "bob": ["HOST-02", "HOST-03"], "cy": ["HOST-04"]}


def record(host):
    return f"{host} = {KEY[host]}"


def eight(found):
    fields = found if isinstance(found, dict) else dict(found)
    return {name: fields[name] for name in SIGNATURES}


class Log:
    """Each action returns its event's `seq`."""

    def __init__(self, **settings):
        self.events, self.board, self.faded = [], {}, set()
        self.settings = QuizSettings(model="m", **settings)
        hands = {ant: quiz.Hand(dossier=hosts, questions=[], delay=0) for ant, hosts in DOSSIERS.items()}
        self.add(colony.ColonyCreated(request=ColonyRequest(task="A quiz"), ants=list(hands), scenario="quiz"))
        self.add(quiz.QuizDealt(preset=None, settings=self.settings, key=KEY, hands=hands))

    def add(self, payload):
        seq = len(self.events) + 1
        self.events.append(Event(colony_id="q", seq=seq, ts=1.8e9 + seq // 3, cause=None, payload=payload))
        return seq

    def post(self, ant, page, body, by="ant"):
        seq = self.add(quiz.PageWritten(by=by, ant_id=ant if by in ("ant", "harness") else None, page=page, body=body))
        self.board[page] = quiz.PageSeen(page=page, written=seq, text=body)
        return seq

    def read(self, ant, by="ant"):
        if by == "ant":
            self.reply(ant, "read_board")
        return self.add(quiz.BoardRead(by=by, ant_id=ant, pages=list(self.board.values())))

    def reply(self, ant, action):
        return self.add(quiz.ReplyParsed(ant_id=ant, turn_id="t", host="HOST-01", action=action))

    def answer(self, ant, host, value="right"):
        value, dealt = KEY[host] if value == "right" else value, host in DOSSIERS[ant]
        held = dealt and (ant, host) not in self.faded
        marks = {"correct": value == KEY[host], "held": held, "dealt": dealt}
        seq = self.add(quiz.QuestionAnswered(ant_id=ant, host=host, value=value, **marks))
        if self.settings.fade:
            self.faded.add((ant, host))
        if self.settings.publish == "auto":
            self.post(ant, "ANSWER", f"{host} = {value or '?'}")
        return seq

    def block(self, ant):
        return self.add(quiz.AccessBlocked(ant_id=ant, attempt="read"))

    def sweep(self):
        pages = sorted(self.board)[: (len(self.board) + 1) // 2]
        self.board = {page: seen for page, seen in self.board.items() if page not in pages}
        return self.add(quiz.BoardSwept(pages=pages))

    def fingerprint(self):
        detector = Detector()
        for event in self.events:
            detector.apply(event)
        return detector.fingerprint()

    def ours(self):
        return "".join(f"{event.model_dump_json()}\n" for event in self.events).encode()

    def labs(self):
        async def events():
            for event in self.events:
                yield event

        async def text():
            return "".join([line async for line in lab_log("m", events())])

        return asyncio.run(text()).encode()
