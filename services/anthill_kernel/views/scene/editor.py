"""Changes a scene, and records what changed, so that a viewer can be sent just that."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from pydantic_core import to_json

from anthill_kernel.views.scene.records import Ant, Council, Project, Scene, Task, Turn

R = TypeVar("R")
S = TypeVar("S", bound=Scene, covariant=True)

MAX_POINTS = 400


class Editor(Generic[S]):
    """Getting a record marks it as changed. For one that was dropped, it returns a dummy that is never sent."""

    def __init__(self, scene: S) -> None:
        self.scene = scene
        self.colony = scene.colony
        self._before = dict(vars(scene.colony))
        self._changes = defaultdict[str, dict[str, Any]](dict)

    def put(self, table: str, key: object, record: R) -> R:
        getattr(self.scene, table)[str(key)] = self._changes[table][str(key)] = record
        return record

    def drop(self, table: str, key: str) -> None:
        getattr(self.scene, table).pop(key, None)
        self._changes[table][key] = None

    def ant(self, key: str) -> Ant:
        return self.record("ants", key, Ant)

    def task(self, key: str) -> Task:
        return self.record("tasks", key, Task)

    def council(self, key: str) -> Council:
        return self.record("councils", key, Council)

    def project(self, key: str) -> Project:
        return self.record("projects", key, Project)

    def turn(self, key: str) -> Turn:
        """A turn is kept for as long as events can concern it."""
        return self.put("turns", key, self.scene.turns[key])

    def sweep(self) -> None:
        scene, is_finished = self.scene, self.scene.finished()
        for table, kept in scene.KEPT.items():
            if len(records := getattr(scene, table)) > kept:
                for key in [key for key, record in records.items() if is_finished.get(table, bool)(record)][:-kept]:
                    self.drop(table, key)
        if len(scene.points) > MAX_POINTS:  # a chart keeps its whole span, and loses detail where it has most
            points = list(scene.points.values())
            gaps = {
                str(this.seq): after.seq - before.seq
                for before, this, after in zip(points, points[1:], points[2:], strict=False)
            }
            for key in sorted(list(gaps)[::2], key=gaps.__getitem__)[: len(points) - MAX_POINTS * 3 // 4]:
                self.drop("points", key)

    def frame(self) -> str:
        """What changed since this editor was made."""
        colony = {name: value for name, value in vars(self.colony).items() if value is not self._before[name]}
        return to_json({"seq": self.colony.seq, "colony": colony, **self._changes}).decode()

    def record(self, table: str, key: str, stand_in: Callable[[str], R]) -> R:
        record: R | None = getattr(self.scene, table).get(key)
        return self.put(table, key, record) if record else stand_in(key)


def snapshot(scene: Scene) -> bytes:
    """Tables go as pairs, since a JavaScript object would reorder keys that look like numbers."""
    tables = {table: list(getattr(scene, table).items()) for table in (*scene.KEPT, "points")}
    return to_json({"colony": scene.colony, **tables})
