"""Cloning, from git servers that the tests start on loopback."""

import os
from ipaddress import ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from anthill.base.destinations import Allowlist
from anthill.base.errors import AnthillError, Refusal
from anthill.base.settings import Settings
from anthill.contracts.guardians.remotes import CloneRequest
from anthill_guardians.audit import summarize
from anthill_guardians.checkouts.overlay import overlay_of
from anthill_guardians.cloning.cloner import Cloner
from anthill_guardians.cloning.remote import Remote
from anthill_guardians.repository import Repository
from tests.harness.git_server import LISTED, git_server
from tests.harness.stack import git, repository


@pytest.fixture
def clone(tmp_path):
    async def clone(url, ref=None, settings=None, **limits):
        into = Repository(tmp_path / "colony.git")
        await into.create()
        cloner = Cloner(Settings(anthill_git_allowlist=[LISTED], **settings or {}), **limits)
        return await cloner.clone(CloneRequest(url=url, ref=ref), into)

    return clone


async def test_a_branch_a_tag_or_a_commit_is_fetched_and_no_password_follows_a_redirect(clone, calc, tmp_path):
    git(calc, "tag", "-a", "-m", "One", "v1")
    git(calc, "switch", "-qc", "idée/deux")
    git(calc, "commit", "-q", "--allow-empty", "-m", "Two")
    second, first = git(calc, "rev-list", "HEAD").split()
    with git_server(tmp_path) as new, git_server(tmp_path, moved_to=new.url) as old:
        url = f" http://me:secret@{old.place}/calc/\n"
        assert [await clone(url, ref) for ref in ("v1", "idée/deux", first)] == [first, second, first]
    assert all("authorization" in headers for headers in old.seen)
    assert not any("authorization" in headers for headers in new.seen)


@pytest.mark.parametrize("can_filter", ["true", "false"])
async def test_a_clone_knows_its_nearest_tags_and_keeps_no_history(clone, calc, tmp_path, can_filter):
    git(calc, "config", "uploadpack.allowFilter", can_filter)
    for tag in (["-a", "-m", "One", "v1"], ["v2"]):
        git(calc, "tag", *tag)
        git(calc, "commit", "-q", "--allow-empty", "-m", "More")
    with git_server(tmp_path) as server:
        base = await clone(f"{server.url}/calc")
    head = (await overlay_of(Repository(tmp_path / "colony.git"))).facts.head
    assert [(tag.name, tag.distance, tag.is_annotated) for tag in head.tags] == [("v2", 1, False), ("v1", 2, True)]
    assert git(tmp_path / "colony.git", "rev-list", base).split() == [base]


async def test_neither_a_url_nor_a_redirect_leads_to_an_unlisted_address_or_to_anthill(clone, tmp_path):
    with git_server(tmp_path, host="127.0.0.1") as unlisted, git_server(tmp_path) as kernel:
        by_name = f"http://localhost:{unlisted.server_port}"
        for target, cause in ((unlisted.url, "GIT_ALLOWLIST"), (by_name, "not public"), (kernel.url, "Anthill itself")):
            with git_server(tmp_path, moved_to=target) as detour:
                for url in (target, detour.url):
                    with pytest.raises(Refusal, match=cause):
                        await clone(f"{url}/calc", settings={"kernel_url": kernel.url})
    assert unlisted.seen == kernel.seen == []


def test_a_name_needs_no_entry_but_its_private_address_does():
    allowlist, addresses = Allowlist(["192.0.2.7"], "LIST", all_public=True), ["192.0.2.6", "192.0.2.7"]
    assert allowlist.choose("git.example", 443, [*map(ip_address, addresses)]) == [ip_address("192.0.2.7")]


async def test_each_failure_names_its_cause_and_leaves_nothing(clone, tmp_path):
    repository(tmp_path / "large", {"noise": os.urandom(2**18)})
    git(tmp_path, "init", "-q", "empty")
    with git_server(tmp_path) as server, git_server(tmp_path, silent=True) as silent, git_server(tmp_path) as loop:
        loop.moved_to = loop.url
        for url, options, cause in (
            (f"{server.url}/large", {"max_bytes": 2**17}, "more than the limit of 0.125 MiB"),
            (f"{server.url}/large", {"ref": "1" * 40}, "has no branch, tag or full commit id"),
            (f"{server.url}/empty", {}, "may be empty"),
            (f"{server.url}/missing", {}, "no repository .* private"),
            (f"{server.url}/page", {}, "does not answer as a git server"),
            (f"https://{server.place}/large", {}, "could not be fetched"),
            (f"{loop.url}/large", {}, "redirects more than 5 times"),
            (f"{silent.url}/large", {"seconds": 0.2}, "took more than 0.2 s"),
        ):
            with pytest.raises(AnthillError, match=cause):
                await clone(url, **options)
    assert git(tmp_path / "colony.git", "cat-file", "--batch-all-objects", "--batch-check") == ""


@pytest.mark.parametrize("url", ["-u", "file:///tmp", "git@localhost:x", "ext::x", "http://", "http://localhost:0/x"])
def test_only_http_urls_are_taken(url):
    with pytest.raises(ValidationError, match="url"):
        CloneRequest(url=url)


@pytest.mark.parametrize("ref", ["--depth=9", "+main", "main:other", "refs/*", "^main", "a b", "a\0"])
def test_a_ref_is_never_an_option_or_a_refspec(ref):
    with pytest.raises(ValidationError, match="not the name of a branch"):
        CloneRequest(url="http://localhost/x", ref=ref)


@given(st.text("1a/@:?#%[] \né", max_size=4), st.text("1a/@:?#%[] \né", max_size=4))
def test_a_password_is_never_taken_for_a_part_of_the_url_that_is_shown(before, after):
    try:
        request = CloneRequest(url=f"http://me:{before}secret{after}@localhost/x")
    except ValidationError as error:
        assert "secret" not in str(error)
    else:
        assert Remote(request.url, None, 0).name == summarize(request.model_dump())["url"] == "http://localhost/x"
