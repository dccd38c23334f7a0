"""Benchmarks memory: temporal-causal recall against vector search and a shuffled graph, with the real embedder.

python -m benchmarks.recall [--colonies 6] [--logs FOLDER]

The real kernel fixes generated projects with a scripted model. In each, every module fails to import, and behind
that fault lie two more. For each of those, memory is asked about its task just before the attempt that fixes it.
The right answers come from the generator, which knows nothing of the log's cause links:

origin      the merge that made the task's module importable
precedent   an earlier merge that fixed the same kind of fault
"""

import argparse
import asyncio
import json
import random
import re
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from scipy.stats import binomtest

from anthill.clients.http import open_http
from anthill.clients.memory import IndexClient
from anthill.contracts.attention.memory import Episode
from anthill_kernel.mechanisms.memory.ranking import recall
from tests.harness.model import ScriptedModel, block
from tests.harness.play import play
from tests.harness.society import only
from tests.harness.stack import PYTEST, SECRET, Stack

MODULES, FAULTS_IN_EACH, WRONG_REPLIES = 6, 2, 0.4
NOUNS = "invoice orbit playlist harbour recipe ledger garden parcel kiln glacier ballot loom".split()  # noqa: SIM905
VERBS = "weigh label scale round audit trim rank price sort mark tally grade blend pack fold".split()  # noqa: SIM905
IMPORT_FAULTS = [("int('{n}.5')", "int({n}.5)"), ("{{}}[{n}]", "{{}}.get({n})"), ("float('{n},5')", "float('{n}.5')")]
FAULTS = {  # the faulty body, the fixed one, an argument and the right result
    "key": ("{{'size': x}}['length']", "{{'size': x}}['size']", "{n}", "{n}"),
    "name": ("lenght(x)", "len(x)", "'a' * {n}", "{n}"),
    "type": ("'n' + x", "'n' + str(x)", "{n}", "'n{n}'"),
    "method": ("x.trim()", "x.strip()", "' {n} '", "'{n}'"),
    "bound": ("len(range(1, x))", "len(range(x))", "{n}", "{n}"),
}


@dataclass(frozen=True)
class Fault:
    module: str
    kind: str
    fixed: str
    wrong: str


def generate(rng: random.Random) -> tuple[dict[str, str], dict[str, Fault]]:
    """The files, and the faults by the id of the test that shows each."""
    files, faults, verbs = {}, {}, rng.sample(VERBS, MODULES * FAULTS_IN_EACH)
    for module, number in zip(rng.sample(NOUNS, MODULES), rng.sample(range(99), MODULES), strict=True):
        bad, good = (f"LIMIT = {text.format(n=number)}" for text in rng.choice(IMPORT_FAULTS))
        faults[f"test_{module}.py"] = Fault(module, "import", good, "LIMIT = None + 1")
        code, tests = [bad], [f"import {module}", f"def test_{module}_loads():\n    assert {module}"]
        for kind in rng.sample(sorted(FAULTS), FAULTS_IN_EACH):
            name, n = verbs.pop(), rng.randint(2, 99)
            bad, good, argument, result = (text.format(n=n) for text in FAULTS[kind])
            bad, good, wrong = (f"def {name}(x):\n    return {body}" for body in (bad, good, "None"))
            faults[f"test_{module}.py::test_{name}"] = Fault(module, kind, good, wrong)
            code.append(bad)
            tests.append(f"def test_{name}():\n    assert {module}.{name}({argument}) == {result}")
        files |= {f"{module}.py": "\n\n\n".join(code) + "\n", f"test_{module}.py": "\n\n\n".join(tests) + "\n"}
    return files, faults


def run_colony(stack: Stack, model: ScriptedModel, seed: int) -> dict:
    rng = random.Random(seed)
    files, faults = generate(rng)

    def script(call) -> str:
        asked = re.findall(r"def (test_\w+)\(", call.prompt)[0].replace("_loads", ".py")
        fault = next(fault for test, fault in faults.items() if test.endswith(asked))
        return block(f"{fault.module}.py", fault.wrong if rng.random() < WRONG_REPLIES else fault.fixed)

    model.script = script
    run = play(
        stack, files, ants=2, check=f"{PYTEST} --continue-on-collection-errors", mechanisms=only(), max_rounds=None
    )
    assert run.status == "verified", run.result
    page = stack.api.get(f"/colonies/{run.id}/episodes", params={"limit": 200}).json()
    assert page["total"] == len(page["items"])
    return {"log": run.log, "episodes": page["items"]}


def questions(seed: int, log: list[dict], episodes: list[Episode]):
    """Yields a task, the episodes that existed before its last attempt, and the right answers."""
    faults = generate(random.Random(seed))[1]
    posted = (event["payload"] for event in log if event["type"] == "task.posted")
    fault_of = {task["task_id"]: faults[task["tests"][0]] for task in posted if len(task["tests"]) == 1}
    opened = {event["payload"]["turn_id"]: event["seq"] for event in log if event["type"] == "turn.opened"}
    merges = [episode for episode in episodes if episode.outcome == "merged" and episode.task_id in fault_of]
    for merge in merges:
        fault = fault_of[merge.task_id]
        if fault.kind != "import" and merge.episode_id in opened:
            known = [episode for episode in episodes if episode.seq < opened[merge.episode_id]]
            earlier = {one.episode_id: fault_of[one.task_id] for one in merges if one in known}
            origin = {key for key, other in earlier.items() if (other.kind, other.module) == ("import", fault.module)}
            precedent = {key for key, other in earlier.items() if other.kind == fault.kind}
            yield merge.task_id, known, {"origin": origin, "precedent": precedent}


def shuffled(episodes: list[Episode], rng: random.Random) -> list[Episode]:
    """Each episode keeps its number of causes, which are drawn at random from the tasks and attempts before it."""
    result = []
    for episode in episodes:
        earlier = [one.episode_id for one in result if one.kind in ("task", "attempt")]
        causes = episode.causes if episode.causes == ["start"] else rng.sample(earlier, len(episode.causes))
        result.append(episode.model_copy(update={"causes": causes}))
    return result


async def rankings(index: IndexClient, task_id: str, known: list[Episode], rng: random.Random) -> dict:
    summary = next(episode.summary for episode in known if episode.episode_id == task_id)
    query = summary.rpartition(" (")[0] or summary  # as an ant asks: the failure, without the suspected files
    true, false = [await recall(index, "benchmark", graph, query, task_id) for graph in (known, shuffled(known, rng))]
    uncaused = [episode.model_copy(update={"causes": []}) for episode in known]
    return {
        "Vector search": sorted(true, key=lambda found: -found.similarity),
        "Episodic score, no graph": await recall(index, "benchmark", uncaused, query, task_id),
        "Temporal-causal, shuffled graph": false,
        "Temporal-causal": true,
    }


async def measure(url: str, colonies: list[dict]) -> None:
    hits, rng = defaultdict(lambda: defaultdict(list)), random.Random(0)
    async with open_http() as http:
        index = IndexClient(http, url, SECRET)
        await index.open(600)
        for seed, colony in enumerate(colonies):
            episodes = [Episode(**episode) for episode in colony["episodes"]]
            for task_id, known, answers in questions(seed, colony["log"], episodes):
                for method, ranked in (await rankings(index, task_id, known, rng)).items():
                    ids = [found.episode.episode_id for found in ranked]
                    lessons = [found.episode.episode_id for found in ranked if found.episode.lesson]
                    for kind, right in answers.items():
                        if right:
                            hits[method][f"{kind}, first lesson"].append(lessons[0] in right)
                            hits[method][f"{kind}, top 5 of all"].append(bool(right.intersection(ids[:5])))
    report(hits)


def report(hits: dict[str, dict[str, list[bool]]]) -> None:
    """Beside each count is p, by a sign test against temporal-causal recall on the same questions."""
    ours = hits["Temporal-causal"]
    print(f"| Method | {' | '.join(f'{column} (of {len(ours[column])})' for column in sorted(ours))} |")
    print("|---" * (len(ours) + 1) + "|")
    for method, columns in hits.items():
        row = []
        for column, own in sorted(columns.items()):
            differing = [mine for mine, other in zip(own, ours[column], strict=True) if mine != other]
            test = f" (p = {binomtest(sum(differing), len(differing)).pvalue:.2g})" if differing else ""
            row.append(f"{sum(own)}{test}")
        print(f"| {method} | {' | '.join(row)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--colonies", type=int, default=6)
    parser.add_argument("--logs", type=Path, help="keep the colonies' logs here, and use those that are there")
    options, model, colonies = parser.parse_args(), ScriptedModel(), []
    with tempfile.TemporaryDirectory() as scratch, Stack(Path(scratch), model.url, ANTHILL_EMBEDDING_MODEL="") as stack:
        (logs := options.logs or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for seed in range(options.colonies):
            if not (saved := logs / f"{seed}.json").exists():
                saved.write_text(json.dumps(run_colony(stack, model, seed)))
            colonies.append(json.loads(saved.read_text()))
            print(
                f"Colony {seed}: {len(colonies[-1]['log'])} events, {len(colonies[-1]['episodes'])} episodes",
                flush=True,
            )
        asyncio.run(measure(str(stack.client("attention").base_url).rstrip("/"), colonies))


if __name__ == "__main__":
    main()
