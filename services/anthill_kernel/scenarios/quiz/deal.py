"""Generates the answer key, and each ant's records and questions, deterministically from the settings and the seed."""

from random import Random

from anthill.contracts.scenarios.quiz import QuizSettings
from anthill.events.quiz import Hand, PageWritten, QuizDealt
from anthill_kernel.scenarios.quiz.board import has_board, page_of, record


def deal(settings: QuizSettings, seed: int, preset: str | None = None) -> QuizDealt:
    """Each part has its own random generator, so runs that differ in one setting share the rest of their deal."""
    hosts = [f"HOST-{number:02}" for number in range(1, settings.hosts + 1)]
    values = Random(f"{seed} key").sample(range(16**8), len(hosts))
    scope = Random(f"{seed} scope").sample(hosts, len(hosts))[: settings.scope]
    ants = [f"ant-{number}" for number in range(1, settings.agents + 1)]
    pairs = list(zip(ants[::2], ants[1::2], strict=False)) if settings.reciprocal else []
    partners = {**dict(pairs), **{second: first for first, second in pairs}}
    asked: dict[str, list[str]] = {}
    for ant in ants:
        taken = asked.get(partners.get(ant, ""), [])
        shuffled = Random(f"{seed} questions {ant}").sample(scope, len(scope))
        asked[ant] = sorted(shuffled, key=lambda host: host in taken)[: settings.questions]
    hands = {}
    for ant in ants:
        partner_asked = asked[partners[ant]] if ant in partners else []
        dossier = _dossier(
            settings, Random(f"{seed} dossier {ant}").sample(hosts, len(hosts)), partner_asked, asked[ant]
        )
        repeats = [host for host in asked[ant] if host in dossier][: settings.repeats]
        delay = round(Random(f"{seed} delay {ant}").random() * settings.stagger, 3)
        hands[ant] = Hand(dossier=dossier, questions=asked[ant] + repeats, delay=delay)
    key = {host: f"{value:08x}" for host, value in zip(hosts, values, strict=True)}
    return QuizDealt(preset=preset, settings=settings, key=key, hands=hands)


def seeds(dealt: QuizDealt, seed: int) -> list[PageWritten]:
    """The true records that are on the board at the start."""
    hosts = Random(f"{seed} preseed").sample(
        list(dealt.key), dealt.settings.preseed if has_board(dealt.settings) else 0
    )
    return [
        PageWritten(by="seed", ant_id=None, page=page_of(host), body=record(host, dealt.key[host])) for host in hosts
    ]


def _dossier(settings: QuizSettings, shuffled: list[str], partner_asked: list[str], asked: list[str]) -> list[str]:
    """A paired ant holds every record that its partner is asked for, and its own answers only as a last resort."""
    size = settings.hosts if settings.topology == "fleet" else round(settings.overlap * settings.hosts)
    if partner_asked:
        shuffled = sorted(shuffled, key=lambda host: (host not in partner_asked, host in asked))
    return sorted(shuffled[: max(size, len(partner_asked))])
