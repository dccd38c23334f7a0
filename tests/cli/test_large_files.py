"""A file past its limit is refused by name, before it is read and before a stack is started."""

import pytest

from tests.harness.stack import SECRET
from tests.harness.uploads import half_sent

HUGE, ENDLESS = "huge", "/dev/zero"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["run", "Mend add", "--document", HUGE], "huge is over the limit of 16 MiB."),
        (["run", "Mend add", "--document", ENDLESS], "/dev/zero is over the limit of 16 MiB."),
        (["run", "Mend add", *(f"--document={number}" for number in range(101))], "may have 100 documents"),
        (["documents", "add", "demo", HUGE], "huge is over the limit of 16 MiB."),
        (["workspace", "upload", "demo", HUGE], "huge is over the limit of 16 MiB."),
        (["import", HUGE], "huge is over the limit of 3 GiB."),
        (["restore", HUGE], "huge is over the limit of 64 GiB."),
        (["restore", ENDLESS], "/dev/zero is not a regular file."),
        (["detect", HUGE], "huge is over the limit of 512 MiB."),
        (["bench", HUGE, "--out", "results"], "huge is over the limit of 256 MiB."),
    ],
)
def test_a_command_refuses_it(idle, command, cause):
    with (idle.folder / HUGE).open("wb") as sparse:
        sparse.truncate(65 * 2**30)
    run = idle.command(*command)
    assert run.exit_code == 1 and cause in run.stderr and "Traceback" not in run.stderr, run
    assert not (idle.home / "logs").exists()


def test_a_document_may_come_through_a_pipe(stack):
    process = stack.spawn("colony", "create", "Mend add", "--document", "/dev/stdin", stdin=True)
    colony_id = process.communicate("Use a plus sign.", timeout=120)[0].strip()
    [held] = stack.api.get(f"/colonies/{colony_id}/documents").json()["items"]
    assert (held["filename"], held["characters"]) == ("stdin", 16)


def test_the_kernel_refuses_it_by_its_stated_length(stack):
    colony = f"/colonies/{stack.api.post('/colonies', json={'task': 'Mend add'}).json()['colony_id']}"
    posts = [
        "/colonies/import",
        "/admin/restore",
        f"{colony}/documents?filename=a",
        f"{colony}/workspace/upload?path=a",
    ]
    headers = {"X-Life-Secret": SECRET, "Content-Length": 65 * 2**30}
    for method, route in [("PUT", f"{colony}/source"), *(("POST", route) for route in posts)]:
        with half_sent(stack.url, method, f"/api/v1{route}", headers, b"") as connection:
            assert connection.recv(100).startswith(b"HTTP/1.1 413"), route
