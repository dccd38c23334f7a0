"""A colony that runs while the test answers its requests for approval."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tests.harness.play import play
from tests.harness.stack import wait_for


class Watched:
    def __init__(self, stack, colony_id, playing):
        self.api, self.id, self.path, self._playing = stack.api, colony_id, f"/colonies/{colony_id}", playing

    def pending(self):
        return self.api.get("/approvals/pending", params={"colony_id": self.id}).json().get("items", [])

    def waiting(self, count=1):
        """Its pending requests, once there are that many."""
        return wait_for(lambda: len(items := self.pending()) == count and items)

    def decide(self, request, approved, **more):
        return self.api.post(f"/approvals/{request['request_id']}/resolve", json={"approved": approved, **more})

    def played(self):
        return self._playing.result(120)


@contextmanager
def watched(stack, files, **request):
    colony_id = secrets.token_hex(4)
    with ThreadPoolExecutor(1) as pool:
        try:
            yield Watched(stack, colony_id, pool.submit(play, stack, files, colony_id=colony_id, **request))
        finally:
            stack.api.post(f"/colonies/{colony_id}/stop")
