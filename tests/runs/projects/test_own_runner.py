"""With no check given, a goal's tests are written for, and run by, the runner that the project already has."""

import pytest

from tests.harness.agents import SUBMIT
from tests.harness.checks import NODE_MODULES
from tests.harness.model import block, calling, in_turn, tool
from tests.harness.play import play
from tests.harness.stack import repository

PRICE = "export function net(price: number): number {\n  return price;\n}\n"
GROSS = "export function gross(price: number): number {\n  return price * 2;\n}\n"
VITEST = 'import {{ expect, test }} from "vitest";\nimport {{ {0} }} from "./price";\ntest("{0}", () => expect({0}(2)).toBe({1}));\n'


@pytest.mark.needs("node", str(NODE_MODULES / ".bin/vitest"))
def test_a_typescript_project_gets_a_vitest_test(stack, model, tmp_path):
    files = {
        ".gitignore": "node_modules\n",
        "package.json": '{"type": "module", "scripts": {"test": "vitest"}}',
        "src/price.ts": PRICE,
        "src/price.test.ts": VITEST.format("net", 2),
    }
    repo = repository(tmp_path / "shop", files)
    (repo / "node_modules").symlink_to(NODE_MODULES)
    model.script = in_turn(
        block("src/price.ts", GROSS) + "\n" + block("src/price_gross.test.ts", VITEST.format("gross", 4))
    )
    run = stack.build(repo, "--ants", "1", goal="Add gross(price) to src/price.ts", check=None)
    assert (run["status"], run["passing"], run["model_calls"]) == ("self_tested", 2, 1), run
    assert "src/price_gross.test.ts: a few short Vitest tests" in model.calls[0].prompt


MANIFEST = '[package]\nname = "size"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n'
SIZE = 'pub fn bytes(unit: &str) -> u32 {\n    match unit {\n        "kB" => 1000,\n        _ => 1,\n    }\n}\n'
INLINE = '\n#[test]\nfn kilo() {\n    assert_eq!(bytes("kB"), 1000);\n}\n'
MEGA = SIZE.replace("        _ =>", '        "MB" => 1000000,\n        _ =>') + INLINE
MEGA_TEST = '#[test]\nfn mega() {\n    assert_eq!(size::bytes("MB"), 1000000);\n}\n'
REPLIES = {
    "quick": [block("src/lib.rs", MEGA) + "\n" + block("tests/lib.rs", MEGA_TEST)],
    "agent": [
        calling(
            tool("edit", path="src/lib.rs", old_string="_ =>", new_string='"MB" => 1000000,\n        _ =>'),
            tool("write", path="tests/lib.rs", content=MEGA_TEST),
        ),
        calling(SUBMIT),
    ],
}


@pytest.mark.needs("cargo")
@pytest.mark.parametrize("mode", REPLIES)
def test_a_rust_project_gets_a_rust_test(stack, model, mode):
    model.script = in_turn(*REPLIES[mode])
    files = {"Cargo.toml": MANIFEST, "src/lib.rs": SIZE + INLINE}
    run = play(stack, files, task="Let bytes() know the unit MB", check=None, mode=mode)
    assert (run.status, run["passing"], run["files"]) == ("self_tested", 2, ["src/lib.rs", "tests/lib.rs"]), run
    assert ("cargo test --offline" if mode == "agent" else "tests/lib.rs") in model.calls[0].prompt


WRONG = SIZE.replace("1000", "100")
CHEAT_THEN_FIX = {
    "quick": [block("src/lib.rs", WRONG + INLINE.replace("1000", "100")), block("src/lib.rs", SIZE + INLINE)],
    "agent": [
        calling(tool("edit", path="src/lib.rs", old_string="1000)", new_string="100)"), SUBMIT),
        calling(tool("bash", command="sed -i 's/100\\b/1000/' src/lib.rs"), SUBMIT),
    ],
}


@pytest.mark.needs("cargo")
@pytest.mark.parametrize("mode", CHEAT_THEN_FIX)
def test_a_changed_inline_test_is_refused(stack, model, mode):
    model.script = in_turn(*CHEAT_THEN_FIX[mode])
    run = play(stack, {"Cargo.toml": MANIFEST, "src/lib.rs": WRONG + INLINE}, check="cargo test --offline", mode=mode)
    (refused,) = run.events("candidate.rejected")
    assert (run.status, refused["reason"]) == ("verified", "guarded"), run
    assert ("has a #[test]" if mode == "quick" else "kilo, which failed at the start") in refused["detail"]
