import pytest

from anthill.base.errors import AnthillError
from anthill_proxy.routing.models_file import load_models_file

FILE = "backends:\n  gpu: {url: 'http://127.0.0.1:1/v1'}\nmodels:\n  café: {backends: [gpu]}\ntiers:\n  light: café\n"


def test_a_file_as_windows_saves_it_reads_like_a_clean_one(tmp_path):
    (tmp_path / "a").write_text(FILE)
    (tmp_path / "b").write_bytes(f"\ufeff{FILE}castes:\n".replace("\n", "  \r\n").encode())
    assert load_models_file(tmp_path / "a") == load_models_file(tmp_path / "b")
    assert load_models_file(tmp_path / "a").tiers["light"].model == "café"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("url", "ulr", "backends.gpu: there is no key 'ulr'; the nearest is 'url'"),
        ("[gpu]", "[gpu2]", "no back end 'gpu2'; the nearest is 'gpu'"),
        ("light: café", "light: {model: café, refine_with: hevy}", "the nearest is 'heavy'"),
        ("light: café", "light: {model: café, escalate_to: heavy}", "'escalate_to' belongs in the file that ANTHILL_C"),
        ("tiers:", "castes: {coder: heavy}\ntiers:", "'castes' belongs in the file that ANTHILL_CASTES names"),
        ("{url", "{key: sk-secret, url", "no key 'key'"),
        ("{url", "{key: 'sk-secret, url", "not valid YAML at line"),
        ("[gpu]}", "[gpu], price: {input: -1, output: 1}}", "models.café.price"),
        ("[gpu]}", "[gpu], mode: Agents}", "models.café.mode: there is no mode 'Agents'; the nearest is 'agent'"),
        ("[gpu]}", "[gpu], mode: [on]}", "there are auto, agent, quick"),
        (" {backends: [gpu]}", "\n    mode:\xa0agent", "Line 5 has a no-break space"),
        ("tiers:", "mode: agent\ntiers:", "'mode' belongs on a model"),
        ("{url", "{mode: quick, url", "backends.gpu: 'mode' belongs on a model"),
    ],
)
def test_a_mistake_is_named_without_quoting_the_file(tmp_path, old, new, words):
    (tmp_path / "models.yaml").write_text(FILE.replace(old, new))
    with pytest.raises(AnthillError, match=r"models\.yaml") as refusal:
        load_models_file(tmp_path / "models.yaml")
    assert words in str(refusal.value) and "sk-secret" not in str(refusal.value)
