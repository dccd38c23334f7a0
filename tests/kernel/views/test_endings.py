"""How a finished build's ending is told, where it has one line and where it has room for its evidence."""

from anthill import wording
from anthill.contracts.kernel.colonies import END_STATUSES, exit_code_of
from anthill.contracts.kernel.evidence import Evidence, ShortEvidence
from anthill.contracts.turn.models import Spend
from anthill.events import Event
from anthill.events.colony import ColonyEnded, Ending
from tests.harness.logs import made_up_log
from tests.kernel.views.test_chronicle import printed

SUMMARY = "Old tests were changed.\nChanged tests: test_a.py.\nNo review was held."


def ended(status):
    ending = Ending(status=status, summary=SUMMARY)
    return Event(colony_id="c", seq=4, ts=2e9, cause=3, payload=ColonyEnded(ending=ending, spend=Spend()))


def test_only_proven_work_exits_0_and_only_work_for_review_exits_3():
    codes = {status: code for status in END_STATUSES if (code := exit_code_of(status)) != 1}
    assert codes == {"verified": 0, "self_tested": 0, "needs_review": 3}


def test_a_log_line_leaves_out_evidence_and_keeps_all_of_a_failure():
    assert wording.sentence(ended("needs_review"))[1:] == ("review", "Ended as needs_review. Old tests were changed.")
    assert wording.sentence(ended("failed"))[2].endswith(SUMMARY)


def test_the_chronicle_leads_with_the_reason_and_has_a_story_on_the_evidence():
    paper = printed([*made_up_log("c", 3), ended("needs_review")])
    assert paper.headline == "The work awaits a person's review" and paper.lead.endswith("Old tests were changed.")
    assert [story.text for story in paper.stories] == ["Changed tests: test_a.py. No review was held."]


def test_short_evidence_counts_what_it_leaves_out():
    short = ShortEvidence.of(Evidence(fixed=list("abcde"), undone=["x" * 9000, "y"], review="held"), most=2)
    assert (short.fixed, short.omitted, short.review) == (["a", "b"], {"fixed": 3}, "held")
    assert [*map(len, short.undone)] == [500, 1]
