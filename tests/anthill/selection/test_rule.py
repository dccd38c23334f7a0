"""What counts as a secret, what must not, and git's ignore rules."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.selection.ignoring import IgnoreRules
from anthill.selection.rule import Rule
from anthill.selection.wire import MAX_LEFT_OUT, IgnoreFile
from tests.anthill.selection.samples import HEADER, KEY, TOKEN, noise
from tests.harness.stack import git, write


def test_names():
    secret = "id_rsa a/id_ed25519_work .netrc .envrc prod.env .env.local CREDENTIALS.JSON .aws/config tls.key a.tfstate"
    secret += " .env~ prod.env.bak credentials.json.old a.tfstate.backup"
    ordinary = (
        "id_rsa.pub .env.example example.env credentials.py secrets.py credentials/load.go lib/venv/make.py env.ts"
    )
    others = "venv/lib/a.py web/node_modules/a/b.js py3/pyvenv.cfg py3/bin/pip .mypy_cache/a a/__pycache__/b.pyc"
    paths = f"{secret} {ordinary} {others}".split()
    rule = Rule(paths=paths)
    assert list(filter(rule.takes_name, paths)) == ordinary.split()
    assert [one.path for one in rule.left_out] == [*sorted(secret.split()), "py3/", "venv/", "web/node_modules/"]


@pytest.mark.parametrize(
    "content",
    [
        KEY,
        '{"k": "' + KEY.replace("\n", "\\n") + '"}',
        f"git clone https://{TOKEN}@example.com/a",
        f"\ufeff$token = '{TOKEN}'\r\n".encode("utf-16-le"),
        "AK" + "IA" + noise(16).upper(),
        "gl" + "pat-" + noise(20),
        "sk-" + "ant-api03-" + noise(95),
        "db: postgres://app:" + "t7Rq2x9Lm" + "@db.internal/app",
        'PASSWORD = "' + 'a3$x9!k2#qp7w"',
        f"export SERVICE_TOKEN={noise(40, 'b')}",
    ],
    ids=range(10),
)
def test_a_secret_in_any_file_keeps_it_out_and_is_not_quoted(content):
    rule = Rule()
    assert not rule.takes_content("notes.txt", content if isinstance(content, bytes) else content.encode())
    assert rule.left_out[0].reason.startswith("it seems to hold a secret: ") and len(rule.left_out[0].reason) < 60


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("keys.py", f'if text.startswith("{HEADER}"):\n    token = base64.b64decode(text)'),
        ("keys.pyi", "private_key: x25519.X25519PrivateKey\n"),
        ("settings.py", 'PASSWORD = os.environ["DB_PASSWORD"]\nURL = "postgres://postgres:postgres@localhost/app"'),
        ("package-lock.json", f'"js-tokens": {{"integrity": "sha512-{noise(86)}=="}}'),
        ("go.sum", f"example.com/token v1.0.0 h1:{noise(43)}="),
        ("tests/test_login.py", f'password = "{noise(40, "b")}"'),
        ("README.md", "AK" + "IA" + "IOSFODNN7EXAMPLE"),
    ],
    ids=range(7),
)
def test_ordinary_files_are_taken(path, content):
    assert Rule().takes_content(path, content.encode())


def test_an_edit_is_judged_by_what_it_adds():
    old = f"A = '{TOKEN}'\n".encode()
    assert Rule().takes_edit("a.py", old + b"B = 1\n", lambda: old)
    assert not Rule().takes_edit("a.py", old + KEY.encode(), lambda: old)


def test_include_takes_a_path_a_folder_or_a_glob_and_no_more():
    rule = Rule(["./certs/", "[a].key", "*.p12", "id_rsa"])
    paths = ["certs/a/b.key", "certs2/b.key", "[a].key", "x/y.p12", "id_rsa", "x/id_rsa"]
    assert list(filter(rule.takes_name, paths)) == ["certs/a/b.key", "[a].key", "x/y.p12", "id_rsa"]
    assert rule.takes_content("certs/k.pem", KEY.encode())


def test_too_many_secrets_are_refused():
    rule = Rule()
    with pytest.raises(AnthillError, match="Over 10,000 files"):
        for number in range(MAX_LEFT_OUT + 1):
            rule.takes_name(f"{number}.key")


def test_a_long_list_of_ignore_rules_counts_to_its_end_and_has_a_limit():
    rules = IgnoreRules([IgnoreFile(text="".join(f"*a{number}*b\n" for number in range(1200)) + "!a0b")])
    assert [rules.ignores(path) for path in ("a1199b", "a1b", "a0b")] == [True, True, False]
    with pytest.raises(AnthillError, match="over 100,000 lines"):
        IgnoreRules([IgnoreFile(text="\n" * 100_000)])


STEPS = st.sampled_from(["a", "b", "*", "**", "*.log", "?", "[ab]", "x.log", "é", "\\#c", "[", "a*"])
PATTERNS = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "!", "/", "!/", "#"]),
    st.lists(STEPS, min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "", "/", " ", "\r"]),
)
LISTS = st.lists(PATTERNS, max_size=4).map(lambda lines: "".join(f"{line}\n" for line in lines))
PATHS = [f"{folder}{name}" for folder in ("", "a/", "a/a/", "a/x.log/", "ab/") for name in ("b", "y.log", "#c", "éé")]


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    git(folder := write(tmp_path_factory.mktemp("ignoring"), dict.fromkeys(PATHS, "")), "init", "-q")
    return folder


@given(LISTS, LISTS, LISTS)
def test_ignore_rules_agree_with_git(repo, excluded, top, nested):
    write(repo, {".git/info/exclude": excluded, ".gitignore": top, "a/.gitignore": nested})
    asked = ["git", "-c", "core.excludesFile=", "check-ignore", "-z", "--stdin"]
    answer = subprocess.run(asked, cwd=repo, input="\0".join(PATHS), capture_output=True, text=True).stdout
    rules = IgnoreRules([IgnoreFile(text=nested, folder="a/"), IgnoreFile(text=excluded), IgnoreFile(text=top)])
    assert list(filter(rules.ignores, PATHS)) == answer.split("\0")[:-1]
