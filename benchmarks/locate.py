"""Benchmarks fault locating: how often the first prompt shows a bug planted in a real project. No model is used.

python -m benchmarks.locate --bugs 10 PROJECT=CHECK...

Each bug goes through the real stack with a goal that says nothing about it. A stand-in server records the first
prompt. Bugs that no test notices, or that make the check hang, are skipped.
"""

import argparse
import itertools
import re
import tempfile
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from anthill.contracts.turn.models import estimate_tokens
from benchmarks.plant import plant, program_files
from tests.harness.model import ScriptedModel
from tests.harness.stack import Stack

CONTEXT_TOKENS = 2000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", metavar="PROJECT=CHECK")
    parser.add_argument("--bugs", type=int, default=10, help="for each project")
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    tokenizer = Tokenizer.from_file(hf_hub_download("HuggingFaceTB/SmolLM2-1.7B-Instruct", "tokenizer.json"))
    model, rows = ScriptedModel(), []
    with tempfile.TemporaryDirectory() as scratch, Stack(Path(scratch), model.url, ANTHILL_CHECK_TIMEOUT="40") as stack:
        for project, check in ((Path(given.partition("=")[0]), given.partition("=")[2]) for given in options.projects):
            size = sum((project / path).read_text().count("\n") for path in program_files(project))
            print(f"{project.name}: {size:,} lines", flush=True)
            seeds, wanted = itertools.count(options.seed), len(rows) + options.bugs
            while len(rows) < wanted:
                model.reset()
                seed = next(seeds)
                bug = plant(project, copy := Path(scratch, f"{project.name}-{seed}"), seed)
                run = stack.build(copy, "--ants", "1", "--max-rounds", "1", check=check, goal="Fix the bug")
                if not run["failing"]:
                    continue
                prompt = model.calls[0].prompt
                code = re.split("This test fails:|The check fails:", prompt)[0].partition("Fix the bug")[2]
                tokens = len(tokenizer.encode(code).ids)
                found = f"def {bug.function}(" in code and bug.source in code and tokens <= CONTEXT_TOKENS
                first = f"probably in `{bug.function}`" in re.sub(r"`\w+\.", "`", prompt)
                rows.append((found, first, tokens, estimate_tokens(code) / tokens))
                facts = f"{len(run['failing'])} failing, {len(stack.events(run, 'task.posted'))} tasks, {tokens} tokens"
                verdict = "first" if found and first else "found" if found else "MISSED"
                print(f"  {verdict:6} seed {seed}: {bug.path}:{bug.line} {bug.function} ({facts})", flush=True)
    found, first, tokens, ratios = zip(*rows, strict=True)
    print(f"In the context: {sum(found)} of {len(rows)}. Ranked first: {sum(first)}. Largest context: {max(tokens)}.")
    print(f"Estimated over real tokens: {min(ratios):.2f} to {max(ratios):.2f}.")


if __name__ == "__main__":
    main()
