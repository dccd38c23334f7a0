"""What counts as a password in a command, and what must be left as it is."""

import logging
import shlex
import subprocess
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.base.passwords import PLACEHOLDER, echoes, hide_in_variables, hide_passwords
from anthill.base.redaction import OutputRedactor
from anthill.contracts.findings import Finding
from anthill.contracts.turn.approvals import ApprovalNeeded, Ask
from anthill.serving.app import _LogFormat
from anthill_guardians.audit import AuditLog, Row
from anthill_proxy.providers.keys import Redactor as KeyRedactor

WORD = "plan" + "ted-7Q"


@pytest.mark.parametrize(
    "command",
    [
        "pip install -i https://<u:§>@host/simple pkg",
        "pip install git+https://<ana@corp.example:§>@host/repo.git@v1",
        "pip install git+https://<§>@host/repo.git@v1",
        "git clone https://<x-access-token:§>@host/repo",
        "SORT_KEY=name RESORT_KEY=<§> MAX_TOKEN=100 CLIMAX_TOKEN=<§> pytest",
        "git clone https://<§:x-oauth-basic>@host/repo",
        "DATABASE_URL='postgres://<u:a/b#c@§>@db:5432/x' pytest",
        "REDIS=redis://<:§>@cache,redis://<:§2>@other pytest",
        "curl https://<u:'a b§'>@host/",
        "curl 'https://host/f?v=2&access_token=<§>&x=1'",
        'curl "https://host/f?key=<§>" "https://host/g?X-Amz-Signature=<§>"',
        "export NPM_TOKEN=<§>; npm ci",
        "PGPASSWORD=<'a b;§'> psql",
        'DB_PASS=<"a\\"§"> STRIPE_KEY=<§> MYSQL_PWD=<§> make',
        'sh -c "API_KEY=<§>" && echo "done"',
        "echo '//registry.example/:_authToken=<§>' > .npmrc",
        "npm config set //registry.example/:_authToken <§>",
        "poetry config http-basic.corp ana <§>",
        "tool --password <§> --api-key=<§> --client-secret \\\n <§>",
        "mvn -Ddb.password=<§> test",
        "curl -fsS -u <ana:§> https://host/",
        'curl -H "Authorization: Bearer <§>" -H "PRIVATE-TOKEN: <§>" -d \'{"password": "<§>"}\' https://host/',
        "docker login -u ana -p <§> host",
        "echo <§> | docker login --password-stdin host",
        "echo machine host login ana password <§> > ~/.netrc",
        "./register ana <§> && DB_PASSWORD=<§> pytest",
        "pip install -i https://<aws:" + "§" * 300 + ">@host/simple pkg",
        "mysql -uroot -p<§> shop",
        "./fetch <gh" + "p_0123456789abcdefghij§>",
    ],
)
def test_a_password_is_hidden_and_the_rest_stays(command):
    """Each password is between < and >."""
    start, *marked = command.replace("§", WORD).split("<")
    parts = [part.split(">", 1) for part in marked]
    whole = start + "".join(password + rest for password, rest in parts)
    hidden = start + "".join(PLACEHOLDER + rest for _, rest in parts)
    assert hide_passwords(whole) == hide_passwords(hidden) == hidden
    assert WORD not in OutputRedactor(echoes(whole))(f"+ {whole}")


@pytest.mark.parametrize(
    "command",
    [
        "pytest -q -p no:cacheprovider -k 'password or token' tests/test_login.py",
        "pytest tests/login -p no:warnings",
        "TOKENIZERS_PARALLELISM=false MAX_TOKENS=4096 BYPASS=cache SKIP_AUTH=1 PWD=/src pytest",
        'TOKEN=$CI_TOKEN API_KEY="${KEY}" SECRET=$(cat file) PASSWORD= curl https://u:$PASS@host',
        "tool --max-tokens 100 --token-file ./t --no-password shop --password --verbose --sort-key name",
        "pip install git+ssh://git@host/repo.git@v1 https://host:8443/@scope/pkg@1.0",
        "curl 'https://host/search?q=monkey&donkey=grey'; mkdir -p build; grep '[hidden]' site.css",
        "python -c 'assert token==other'",
        "SORT_KEY=name DB_PARTITION_KEY=customer_name MAX_TOKEN=100 TEST_AUTH=basic TLS_KEY=./tests/a.pem pytest",
        "pytest --skip-auth tests/unit --eos-token end",
        "pytest -c config.ini tests/config -k 'not password' tests/unit",
        "pip install git+https://git@host/a.git git+https://gitlab-ci-token:${CI_JOB_TOKEN}@host/b.git",
    ],
)
def test_a_command_with_no_password_is_left_alone(command):
    assert (hide_passwords(command), echoes(command)) == (command, set())


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12))
def test_whatever_the_shell_or_a_url_makes_of_a_password_is_hidden(noise):
    password = f"{WORD}{noise}{WORD}"
    for command in (f"A_TOKEN={shlex.quote(password)} printenv A_TOKEN", f"echo http://u:{quote(password, '')}@host"):
        printed = subprocess.run(["sh", "-c", command], capture_output=True, check=True).stdout.decode()
        assert WORD in printed
        assert WORD not in hide_passwords(command) + OutputRedactor(echoes(command))(f"{printed} {password!r}")


@given(st.lists(st.sampled_from([*"'\"\\ :@/?&$=\n", "http://", "TOKEN=", "--password ", "curl -u ", "x", "é"])))
def test_any_command_can_be_searched(pieces):
    command = "".join(pieces)
    assert hide_passwords(command) == command or PLACEHOLDER in hide_passwords(command)
    assert "" not in echoes(command)


def test_a_short_password_is_hidden_only_where_it_is_one():
    redact = OutputRedactor(echoes("pip install -i https://u:pass@host; TOKEN=ok pytest; curl ftp://u:p@host"))
    assert redact("ok: 5 passed, 1 pass at https://u:pass@host") == "ok: 5 passed, 1 pass at https://[hidden]@host"
    assert redact("+ TOKEN=ok curl ftp://u:p@host") == "+ [hidden] curl ftp[hidden]host"


def test_the_ends_of_a_shortened_password_are_hidden_in_output_but_not_in_a_models_code():
    key = "sk-" + "proj-0123456789abcdefghij"
    assert OutputRedactor([key])(f"assert '{key[:12]}...{key[-13:]}' == ''") == "assert '[hidden]...[hidden]' == ''"
    reply = {"content": f'KEY = "{key[:8]}..."'}
    assert KeyRedactor(key).reply(reply, b"\\u") == reply


def test_variables_lose_passwords_by_name_and_in_urls():
    variables = {"PATH": "/bin", "UV_INDEX_CORP_PASSWORD": f"$a {WORD}", "PIP_INDEX_URL": f"https://u:{WORD}@host/"}
    hidden = {"PATH": "/bin", "UV_INDEX_CORP_PASSWORD": PLACEHOLDER, "PIP_INDEX_URL": f"https://{PLACEHOLDER}@host/"}
    assert hide_in_variables(variables) == hidden


async def test_audit_rows_that_were_written_whole_are_read_without_passwords(tmp_path):
    log, said = AuditLog(tmp_path), {"params": {"setup": f"TOKEN={WORD} make"}, "error": f"{WORD} is wrong"}
    await log.record(Row(guardian="workspaces", operation="environment", caller="kernel", **said))
    [row] = await log.latest(5, None)
    assert (row.params, row.error) == ({"setup": f"TOKEN={PLACEHOLDER} make"}, "[hidden] is wrong")


def test_errors_findings_and_service_logs_quote_no_urls_password():
    url = f"http://u:{WORD}@host:6333/?api-key={WORD}"
    said, shown = f"{url} is down.", f"http://{PLACEHOLDER}@host:6333/?api-key={PLACEHOLDER} is down."
    assert str(AnthillError(said)) == Finding(name="vectors", status="fault", detail=said).detail == shown
    record = logging.makeLogRecord({"msg": "It failed", "exc_info": (OSError, OSError(said), None)})
    assert _LogFormat().format(record).endswith(shown)
    ask = Ask(action="mcp_tool", tool="web.get", arguments={"url": url})
    assert Ask.model_validate_json(str(ApprovalNeeded(ask))) == ask
