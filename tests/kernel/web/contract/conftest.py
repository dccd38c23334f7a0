import pytest


@pytest.fixture(scope="session")
def document(running_stack):
    """The kernel's OpenAPI document."""
    return running_stack.client("kernel").get("/openapi.json").raise_for_status().json()


@pytest.fixture(scope="session")
def operations(document):
    """Those under /api/v1, by their method and path below it."""
    return {
        f"{method.upper()} {path.removeprefix('/api/v1')}": operation
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
        if path.startswith("/api/v1/")
    }


@pytest.fixture
def tidy(stack):
    """Afterwards, removes the colonies, keys and skills that the test made, and resets the prompts."""

    def things():
        for kind, name in (("colonies", "colony_id"), ("keys", "key_id"), ("skills", "skill_id")):
            for offset in range(0, stack.api.get(f"/{kind}?limit=1").json()["total"], 200):
                page = stack.api.get(f"/{kind}", params={"limit": 200, "offset": offset}).json()
                yield from (f"/{kind}/{item[name]}" for item in page["items"])
        yield from (f"/prompts/{one['caste']}" for one in stack.api.get("/prompts").json()["prompts"] if one["edited"])

    before = set(things())
    yield
    for path in set(things()) - before:
        stack.api.delete(path).raise_for_status()
