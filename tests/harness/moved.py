"""Changes a colony's model server while the stack keeps running."""

from contextlib import closing, contextmanager

from tests.harness.model import ScriptedModel, in_turn
from tests.harness.play import tar
from tests.harness.projects import CALC, FIX
from tests.harness.stack import PYTEST


def create(stack, colony_id):
    request = {"colony_id": colony_id, "task": "Mend add", "check": PYTEST, "agents": [{}]}
    stack.api.post("/colonies", json=request).raise_for_status()
    stack.api.put(f"/colonies/{colony_id}/source", content=tar(CALC)).raise_for_status()


@contextmanager
def started_elsewhere(stack, colony_id):
    """It is created, the default back end is moved, and it is started. Gives the new server."""
    with closing(ScriptedModel()) as other:
        other.script = in_turn(FIX)
        create(stack, colony_id)
        try:
            stack.api.put("/backends/default", json={"url": other.url}).raise_for_status()
            stack.api.post(f"/colonies/{colony_id}/start").raise_for_status()
            yield other
        finally:
            stack.api.delete("/routing").raise_for_status()
