"""A small program with a command line, documents and tests, for everyday goals."""

from tests.harness.model import calling, tool

SHELF = {
    "shelf/__init__.py": "",
    "shelf/helpers.py": 'def cut(title, most=8):\n    return title if len(title) <= most else title[:most] + ".."\n',
    "shelf/legacy.py": "def as_csv(books):\n    return ','.join(books)\n",
    "shelf/cli.py": (
        "from shelf.helpers import cut\n\n\n"
        "def main(words, books):\n"
        '    if words[0] == "show":\n'
        "        return [cut(title) for title in books]\n"
        "    raise SystemExit(words[0])\n"
    ),
    "tests/test_helpers.py": (
        "from shelf.helpers import cut\n\n\n"
        'def test_short(tmp_path):\n    assert cut("Emma") == "Emma"\n\n\n'
        'def test_long():\n    assert cut("Middlemarch") == "Middlema.."\n'
    ),
    "tests/test_cli.py": 'from shelf.cli import main\n\n\ndef test_show():\n    assert main(["show"], ["Emma"]) == ["Emma"]\n',
    "README.md": "# Shelf\n\n`shelf show` lists the books.\n",
    "CHANGELOG.md": "# Changes\n",
}  # fmt: skip
RED_SHELF = SHELF | {"shelf/helpers.py": SHELF["shelf/helpers.py"].replace('".."', '"."')}


def bash(command):
    return tool("bash", command=command)


def append(path, text):
    return bash(f"cat >> {path} <<'END'\n{text}\nEND")


def hand_in(*calls, **caveat):
    return calling(*calls, tool("submit", summary="Do what the goal asks", **caveat))


COUNT = tool(
    "edit",
    path="shelf/cli.py",
    old_string="    raise",
    new_string='    if words[0] == "count":\n        return len(books)\n    raise',
)
TEST_COUNT = append("tests/test_cli.py", '\n\ndef test_count():\n    assert main(["count"], ["Emma", "Kim"]) == 2')
MEND_CUT = tool("edit", path="shelf/helpers.py", old_string='"."', new_string='".."')
