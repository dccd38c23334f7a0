import aiohttp
import pytest

from anthill.base.settings import Settings
from anthill_proxy import diagnostics
from anthill_proxy.routing.backend import Sessions
from anthill_proxy.routing.keys import Keys
from anthill_proxy.routing.models_file import ModelsFile
from anthill_proxy.routing.registry import Registry


def llama(window, slots):
    return {"default_generation_settings": {"n_ctx": window}, "total_slots": slots, "build_info": "b1"}


@pytest.mark.parametrize(
    ("props", "settings", "name", "status", "words"),
    [
        (llama(8192, 2), {}, "window", "ok", "8,192 tokens, reported by the server"),
        (llama(8192, 2), {"anthill_model_window": 4096}, "window", "ok", "set by ANTHILL_MODEL_WINDOW"),
        (llama(2048, 2), {"anthill_model_window": 4096}, "window", "fault", "lower it to 2048"),
        (llama(512, 2), {}, "window", "fault", "too small"),
        (llama(1024, 2), {}, "window", "warning", "-np"),
        ({}, {}, "window", "warning", "4,096 tokens, only assumed"),
        (llama("many", -1), {}, "window", "warning", "only assumed"),
        ({}, {}, "slots", "warning", "8 at once, only assumed"),
        ({}, {"anthill_model_slots": 1}, "slots", "ok", "the server does not say"),
        (llama(8192, 2), {"anthill_model_slots": 3}, "slots", "warning", "lower it to 2"),
        (llama(8192, 4), {}, "slots", "ok", "without -np"),
        ({}, {"cell_model": "absent"}, "model", "fault", "offers scripted"),
        ({}, {"cell_model": "/a/folder"}, "model", "warning", "could not be looked up"),
        (llama(8192, 2), {"cell_model": "any"}, "model", "ok", "scripted"),
        ({"default_generation_settings": []}, {}, "window", "warning", "only assumed"),
    ],
)
async def test_what_the_server_reports_is_held_against_the_settings(
    model, tmp_path, props, settings, name, status, words
):
    model.props, settings = props, Settings(openai_base_url=model.url, **settings)
    async with aiohttp.ClientSession() as http:
        findings = await diagnostics.findings(Registry(ModelsFile(), Sessions(http, http), Keys(tmp_path), settings))
    found = next(finding for finding in findings if finding.name == name)
    assert found.status == status and words in found.detail + found.fix, found
    assert all(bool(finding.fix) == (finding.status != "ok") for finding in findings) and not model.calls


def test_a_model_that_is_loading_is_a_fault(stack, model):
    model.loading_for = 1
    [finding] = stack.client("proxy").get("/diagnostics").json()["findings"]
    assert (finding["status"], "loading" in finding["detail"]) == ("fault", True)
    assert stack.client("proxy", secret=None).get("/diagnostics").status_code == 403
