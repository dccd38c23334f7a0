"""Documents through whole runs, with the real embedding model."""

from anthill.contracts.turn.models import Message, estimate_prompt
from tests.harness.model import block
from tests.harness.play import play
from tests.harness.stack import wait_for
from tests.kernel.mechanisms.documents.pdfs import pdf
from tests.kernel.mechanisms.memory.test_recall import held, sources
from tests.kernel.operations.colonies.test_api import create

GOAL = "Work out the shipping fee for a parcel"
SHOP = {
    "fees.py": 'def shipping_fee(kilos):\n    """In cents."""\n    raise NotImplementedError\n',
    "test_fees.py": "from fees import shipping_fee\n\n\ndef test_shipping_fee():\n    assert shipping_fee(2) % 1000 == 2 * 3 * 79\n",
}
FACT = "Shipping a parcel costs 237 cents for each kilo."
HANDBOOK = f"# Handbook\n## Holidays\nStaff have thirty days off in a year.\n\n## Parcels\n{FACT}\n"
SOURCE = "hand book.md (Handbook > Parcels, lines 5-6)"


def knows_what_it_reads(call):
    body = f"\n    return kilos * {237 if FACT in call.prompt else 100}"
    is_begun = call.body["messages"][-1]["role"] == "assistant"
    return body if is_begun else block("fees.py", f"def shipping_fee(kilos):{body}")


def test_a_fact_from_a_document_reaches_the_first_prompt_of_its_own_colony_alone(embedding_stack, model):
    stack, api, model.script = embedding_stack, embedding_stack.api, knows_what_it_reads
    stack.client("attention").post("/indexes/open", timeout=None)
    model.props["default_generation_settings"]["n_ctx"] = 2048
    model.props["build_info"] = "b1"  # a server that continues a reply, so the prompt is the terse one
    handbook = {"filename": "hand book.md", "content": HANDBOOK}

    informed = play(stack, SHOP, task=GOAL, max_rounds=1, injected_documents=[handbook])
    assert (informed.status, sources(informed)) == ("verified", [[f"document:{SOURCE}"]]), informed.log
    [call] = model.calls
    assert call.prompt.startswith(f"Write correct code.\nFrom the document {SOURCE}:") and "thirty" not in call.prompt
    assert estimate_prompt(Message(**one) for one in call.body["messages"]) + call.body["max_tokens"] <= 2048

    assert held(stack, f"documents:{informed.id}") == set(), "an ended colony keeps no index"
    found = api.get(f"/colonies/{informed.id}/documents/search", params={"task_id": "task-1"}).json()
    assert [(one["heading"], one["shown"]) for one in found["items"]] == [
        ("Handbook > Parcels", True),
        ("Handbook > Holidays", False),
    ]
    assert len(held(stack, f"documents:{informed.id}")) == 2, "a search makes it again from the log"

    other = create(stack, task=GOAL, check=None, agents=[{}], max_rounds=1)
    assert api.get(f"{other}/documents/search").json()["items"] == []
    late = api.post(f"{other}/documents?filename=post.pdf", content=pdf("A parcel's shipping fee is paid first."))
    assert late.json()["indexed"], late.text
    api.post(f"{other}/start").raise_for_status()
    first = wait_for(lambda: model.calls[1:])[0].prompt
    assert "From the document post.pdf (page 1)" in first and FACT not in first, "the tester reads its own colony's"

    api.delete(f"/colonies/{informed.id}").raise_for_status()
    wait_for(lambda: not held(stack, f"documents:{informed.id}"))
    stack.settle()
    ignorant = play(stack, SHOP, task=GOAL, max_rounds=1, colony_id=informed.id)
    assert (ignorant.status, sources(ignorant)) == ("budget_exhausted", [[]])
