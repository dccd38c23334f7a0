"""From a reply to the bytes on the branch."""

import subprocess

from tests.cells.test_whole_replies import GETTER, GUIDE, SETTER, WITH_SETTER, search, sides
from tests.harness.model import Reply, block, in_turn
from tests.harness.play import play
from tests.harness.projects import BROKEN, CALC, FIX, FIXED, TEST, WRONG
from tests.harness.stack import repository


def on_branch(repo, run):
    show = ["git", "-C", repo, "show"]
    return {path: subprocess.check_output([*show, f"{run['branch']}:{path}"]) for path in run["files"]}


def test_a_reply_of_many_forms_lands_whole_and_no_other_byte_changes(stack, model, tmp_path):
    calc = b"# coding: latin-1\r\n# D\xe9j\xe0 vu.\n\r\ndef add(a, b):\n    return a - b\r\n\nEND = 1"
    jar, with_setter = sides(WITH_SETTER)
    news = b"\xef\xbb\xbfNews\r\n\nNext\r\n"
    files = {"calc.py": calc, "test_calc.py": TEST, "jar.py": jar, "NEWS": news, "notes.txt": b"caf\xe9\r\nold\n"}
    reply = [
        block("calc.py", f"{FIXED[:-1]}  # für immer"),
        block("jar.py", f"{GETTER}\n{SETTER}"),
        f"NEWS\n{search('Next', 'Now')}notes.txt\n{search('old', 'new')}",
        block("docs/guide.md", GUIDE),
        block("sums.py", FIXED),
    ]
    model.script = in_turn("\n".join(reply))
    run = stack.build(repo := repository(tmp_path, files))
    assert (run["status"], run["model_calls"]) == ("verified", 1), run
    assert on_branch(repo, run) == {
        "calc.py": calc.replace(b"a - b", b"a + b  # f\xfcr immer"),
        "jar.py": with_setter.encode(),
        "NEWS": news.replace(b"Next", b"Now"),
        "notes.txt": b"caf\xe9\r\nnew\n",
        "docs/guide.md": GUIDE.encode(),
        "sums.py": FIXED.encode(),
    }
    assert "a - b" in model.calls[0].prompt


def test_what_cannot_land_refuses_the_whole_reply_in_the_log_and_to_the_ant(stack, model, tmp_path):
    files = CALC | {"calc.py": f"# coding: latin-1\n{BROKEN}", "wide.txt": "old\n".encode("utf-16")}
    refused = {
        "wide.txt is a link, binary, UTF-16": f"{FIX}wide.txt\n{search('old', 'new')}",
        "calc.py is in iso-8859-1, which cannot hold '€'": block("calc.py", f"{FIXED[:-1]}  # in €"),
        "cut off": Reply(f"{FIX}\nsums.py\n", "length"),
    }
    model.script = in_turn(*refused.values(), FIX)
    run = stack.build(repository(tmp_path, files), "--ants", "1")
    assert (run["status"], run["model_calls"], run["files"]) == ("verified", 4, ["calc.py"]), run
    for reason, turn, call in zip(refused, stack.events(run, "turn.ended"), model.calls[1:], strict=False):
        assert reason in turn["detail"] and reason in call.prompt


def test_a_content_that_is_a_list_of_parts_is_read_without_its_thinking(stack, model):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": block("draft.py", "X = 1")}]}
    contents = ["", [thought], [{"type": "text", "text": FIX[:20]}], FIX[20:]]
    model.script = in_turn(Reply(FIX, deltas=[{"content": content} for content in contents]))
    run = play(stack, CALC)
    assert (run["status"], run["model_calls"], run["files"]) == ("verified", 1, ["calc.py"]), run


def test_a_testers_changelog_line_outlives_its_wrong_draft(stack, model):
    first = f"{WRONG}NEWS.md\n{search('# News', '# News of sums')}{block('test_calc.py', TEST)}"
    model.script = in_turn(first, FIX)
    run = play(stack, {"NEWS.md": "# News\n"}, task="Write calc.py, which adds two numbers", check=None)
    assert (run["status"], run["files"]) == ("self_tested", ["NEWS.md", "calc.py", "test_calc.py"])
