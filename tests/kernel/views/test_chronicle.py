"""The newspaper of each scenario: what it says, what it cites, and that logged text stays text."""

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from anthill.contracts.kernel.chronicle import Article, Chronicle, Figure, Quote
from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.events import Event, ants, life
from anthill.events.colony import ColonyCreated
from anthill.store.event_log import EventLog
from anthill.store.redis import connect
from anthill_kernel.kernel import REPORTERS
from anthill_kernel.views.chronicle.markdown import as_markdown
from anthill_kernel.views.chronicle.newspaper import Newspaper
from anthill_kernel.views.chronicle.reporter import MAX_STORIES
from anthill_kernel.views.lazy_fold import LazyFold
from tests.harness import quiz
from tests.harness.city import BAD, play_city, townsfolk
from tests.harness.logs import made_up_log
from tests.harness.model import in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX

MARKUP = [*"\\`*_[]()<>#|~&!-+=:.1a \n", "<b>", "&amp;", "1. ", "1) ", "    ", "---", "http://a.example", "[a](b)"]


def printed(events):
    paper = Newspaper(REPORTERS)
    for event in events:
        paper.apply(event)
    return paper.edition("c")


def read(stack, run, **query):
    paper = stack.api.get(f"/colonies/{run.id}/chronicle", params=query).raise_for_status().json()
    cited = {story["headline"]: [run.log[seq - 1]["type"] for seq in story["sources"]] for story in paper["stories"]}
    return paper, cited


def test_a_city_s_paper_follows_a_verdict_to_its_score_and_rewinds(stack, model):
    model.script = townsfolk(verdicts=BAD)
    run = play_city(stack, "pandemic", ticks=16)
    calls, (paper, cited) = len(model.calls), read(stack, run)
    assert paper["masthead"] == "The Larkford Chronicle" and paper["headline"].endswith("amid Pandemic")
    assert cited["Board of Health chooses “ration care”, and it does harm"] == [
        *("debate.opened", "council.decided", "policy.enacted", "policy.scored")
    ]
    assert paper["quotes"] and all(one["text"] == run.log[one["seq"] - 1]["payload"]["text"] for one in paper["quotes"])
    opened = next(event["seq"] for event in run.log if event["type"] == "debate.opened")
    early, cited = read(stack, run, seq=opened)
    assert (early["seq"], list(cited)) == (opened, ["Crisis: Pandemic", "Board of Health is in session"])
    assert read(stack, run, seq=1)[0]["stories"] == [] and read(stack, run, seq=10**9)[0] == paper
    assert len(model.calls) == calls


def test_a_quiz_s_paper_cites_the_write_the_read_and_the_answer_of_a_relay(stack, model):
    quiz.one_at_a_time(model)
    model.script = quiz.ants(quiz.sharer)
    paper, cited = read(stack, quiz.play_quiz(stack, **quiz.SMALL))
    relays = [types for headline, types in cited.items() if " learns HOST-" in headline]
    assert paper["headline"] == "Ants are found to coordinate" and "4 relays" in paper["lead"]
    assert relays == [["quiz.wrote", "quiz.read", "quiz.answered"]] * 4


def test_the_command_prints_a_build_s_paper(stack, model):
    model.script = in_turn(FIX)
    run = play(stack, CALC)
    paper, cited = read(stack, run)
    assert paper["headline"].startswith("The check passes") and cited["ant-1 lands a fix for 1 test"] == ["merged"]
    shown, markdown, as_json = (stack.command("chronicle", run.id, *flag) for flag in ([], ["--markdown"], ["--json"]))
    assert "THE ANTHILL GAZETTE" in shown.stdout and paper["headline"] in shown.stdout, shown
    assert f"## {paper['headline']}\n" in markdown.stdout and as_json["stories"] == paper["stories"]
    assert stack.command("chronicle", run.id, "--seq", 1, "--json")["headline"] == "A colony is given its goal"


def test_a_life_colony_s_paper_follows_each_project():
    idea = life.Idea(name="doubler", description="It doubles a number")
    payloads = [
        ColonyCreated(request=ColonyRequest(task="Live"), ants=[], scenario="life"),
        ants.AntBorn(ant_id="ant-1", traits={}),
        life.ProjectBegun(ant_id="ant-1", idea=idea, colony_id="d", goal="Double", max_rounds=3),
        life.NotePosted(author="ant-1", text="Try small things"),
        life.ProjectEnded(name="doubler", status="served"),
        ants.AntDied(ant_id="ant-1", reason="its health ran out", killed=False),
    ]
    paper = printed(Event(colony_id="c", seq=n, ts=n, cause=None, payload=one) for n, one in enumerate(payloads, 1))
    assert paper.headline == "doubler is the colony's first app" and paper.quotes[0].seq == 4
    stories = {story.headline: story.sources for story in paper.stories}
    assert stories == {"doubler opens for business": [3, 5], "ant-1 dies": [6]}


async def test_a_long_log_gives_a_short_paper_and_rewinds_to_what_it_said_then(redis_url, tmp_path):
    class Loaded:
        class state:
            id, seq = "long-paper", 4100

    events = made_up_log(Loaded.state.id, Loaded.state.seq)
    async with connect(redis_url) as redis:
        await (log := EventLog(redis, tmp_path)).append(events)
        papers, colony = LazyFold(log, lambda: Newspaper(REPORTERS), marked=True), Loaded()
        for seq in (4100, 2000, 2050, 2001, 1999):
            paper = (await papers.at(colony, seq)).edition("c")
            assert paper == printed(events[:seq]) and 0 < len(paper.stories) <= MAX_STORIES


@given(st.lists(st.sampled_from(MARKUP), min_size=1).map("".join).filter(str.strip))
def test_in_markdown_logged_text_stays_text(text):
    def parsed(text):
        paper = Chronicle(
            **dict.fromkeys(["colony_id", "scenario", "masthead", "dateline", "headline", "lead"], text),
            seq=1,
            sources=[1],
            stories=[Article(section="News", headline=text, text=text, when="Now", sources=[1])],
            quotes=[Quote(text=text, speaker=text, context=text, seq=1)],
            figures=[Figure(label="Model", value=text)],
        )
        blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(as_markdown(paper))
        return [(token.type, token.content) for block in blocks for token in block.children or [block]]

    assert parsed(text) == [(kind, said.replace("WORDS", " ".join(text.split()))) for kind, said in parsed("WORDS")]
