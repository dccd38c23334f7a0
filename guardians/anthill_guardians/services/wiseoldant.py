"""Wiseoldant: starts ants' services, restarts them when they crash, and tracks their owners and ports."""

import asyncio
import logging
import time
from typing import Literal
from weakref import WeakValueDictionary

from anthill.base.errors import AnthillError, Refusal
from anthill.base.settings import Settings
from anthill.contracts.guardians import apps
from anthill_guardians.audit import AuditLog, Row
from anthill_guardians.callers import OPERATOR, Owner
from anthill_guardians.nests.access import NestAccess
from anthill_guardians.sandbox.sandbox import Sandbox
from anthill_guardians.services.app import App, ServiceFailed
from anthill_guardians.services.registry import Record, Registry

_PORTS = range(3000, 9999)
_RESTART_DELAYS = (0.25, 0.5, 1, 2, 4)
"""Seconds before each consecutive restart. After the last, the service is given up."""
_STEADY_SECONDS = 60
_RUNNER_RETRY_SECONDS = 2
_MAX_GIVEN_UP = 20

logger = logging.getLogger(__name__)


class Wiseoldant:
    def __init__(self, sandbox: Sandbox, access: NestAccess, audit: AuditLog, settings: Settings) -> None:
        self._sandbox = sandbox
        self._access = access
        self._audit = audit
        self._settings = settings
        self._registry = Registry(settings.anthill_home / "services")
        self._apps: dict[str, App] = {}
        self._starting: dict[str, App] = {}
        """Starting services reserve a name and a port and count to the limit, but are not yet listed or stored."""
        self._supervisors: dict[str, asyncio.Task[None]] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def restore(self) -> None:
        """Returns at once; the services come up in the background."""
        for record in self._registry.load():
            self._adopt(App(record, self._sandbox, self._access))

    async def start(self, owner: Owner, request: apps.ServiceRequest) -> apps.ServiceStarted:
        await self._sandbox.executor.ensure_reachable(
            wait=False
        )  # before an old one that waits for the runner is removed
        if not self._sandbox.can_serve:
            cause = "Services need a private network, and this sandbox has none."
            raise AnthillError(f"{cause} {self._sandbox.executor.remedy}", "CANNOT_SERVE", 501)
        async with self._locks.setdefault(request.name, asyncio.Lock()):
            old = self._apps.get(request.name)
            if old and old.record.owner != owner:
                raise AnthillError(f"Someone else has a service named {old.name}. Choose another.", "NAME_TAKEN", 409)
            if old and old.running:
                return self._started(old, "already_running")
            app = self._starting[request.name] = self._reserve(owner, request, old)
            try:
                await (self._remove(old) if old else asyncio.to_thread(app.erase))
                await app.start()
                self._adopt(app)
            except ServiceFailed as failure:
                tail = " | ".join(line.strip() for line in await app.log(5))[-600:]
                raise ServiceFailed(
                    f"{failure} " + (f"Its log ends: {tail}" if tail else "It printed nothing.")
                ) from None
            finally:
                del self._starting[app.name]
                if self._apps.get(app.name) is not app:
                    app.erase()
            await self._save()
            return self._started(app, "started")

    async def stop(self, owner: Owner, name: str) -> apps.ServiceStopped:
        async with self._locks.setdefault(name, asyncio.Lock()):
            if app := self._owned_by(owner, name):
                await self._remove(app)
        return apps.ServiceStopped(name=name, status="stopped" if app and not app.record.given_up else "not_running")

    async def log(self, owner: Owner, name: str, lines: int) -> apps.ServiceLog:
        app = self._owned_by(owner, name)
        return apps.ServiceLog(
            name=name, status="ok" if app else "not_found", lines=await app.log(lines) if app else []
        )

    def visible_to(self, owner: Owner) -> list[App]:
        """An ant sees its colony's services, and the operator sees all."""
        return [app for app in self._apps.values() if owner.colony_id in (None, app.record.owner.colony_id)]

    def named(self, name: str) -> App | None:
        return self._apps.get(name)

    def view(self, app: App) -> apps.ServiceView:
        record = app.record
        return apps.ServiceView(
            name=app.name,
            cmd=record.request.cmd,
            running=app.running,
            pid=app.pid,
            port=record.port,
            description=record.request.description,
            external_path=app.path,
            url=self._settings.apps_url + app.path,
            colony_id=record.owner.colony_id,
            cell_id=record.owner.cell_id,
            started_at=record.started_at,
            restarts=record.restarts,
        )

    def running(self) -> apps.RunningApps:
        kept = (self.view(app) for _, app in sorted(self._apps.items()) if not app.record.given_up)
        items = [
            apps.RunningApp(
                name=view.name, ant_id=view.cell_id, status="running" if view.running else "restarting", url=view.url
            )
            for view in kept
        ]
        return apps.RunningApps(items=items)

    def _started(self, app: App, status: Literal["started", "already_running"]) -> apps.ServiceStarted:
        return apps.ServiceStarted(status=status, **self.view(app).model_dump())

    def _owned_by(self, owner: Owner, name: str) -> App | None:
        app = self._apps.get(name)
        if app and owner not in (OPERATOR, app.record.owner):
            raise Refusal(f"the service {name} is someone else's")
        return app

    def _reserve(self, owner: Owner, request: apps.ServiceRequest, old: App | None) -> App:
        others = [app.record for app in (self._apps | self._starting).values() if app is not old]
        if sum(not record.given_up for record in others) >= (limit := self._settings.wiseoldant_max_services):
            fix = "Stop one, or raise WISEOLDANT_MAX_SERVICES."
            raise AnthillError(f"At most {limit} services may run at once. {fix}", "TOO_MANY_SERVICES", 429)
        taken = {record.port for record in others}
        if request.port in taken:
            fix = "Choose another, or leave `port` out."
            raise AnthillError(f"Another service holds port {request.port}. {fix}", "PORT_TAKEN", 409)
        port = request.port or (old.record.port if old else next(port for port in _PORTS if port not in taken))
        return App(Record(request=request, owner=owner, port=port, started_at=time.time()), self._sandbox, self._access)

    def _adopt(self, app: App) -> None:
        self._apps[app.name] = app
        if not app.record.given_up:
            self._supervisors[app.name] = asyncio.create_task(self._supervise(app))

    async def _remove(self, app: App) -> None:
        if supervisor := self._supervisors.pop(app.name, None):
            supervisor.cancel()
            await asyncio.wait([supervisor])
        await app.stop()
        del self._apps[app.name]
        app.erase()
        await self._save()

    async def _supervise(self, app: App) -> None:
        delays = iter(_RESTART_DELAYS)
        while True:
            cause, seconds_up = await self._run(app)
            await app.stop()
            if seconds_up is None:
                await asyncio.sleep(_RUNNER_RETRY_SECONDS)
                continue
            if seconds_up >= _STEADY_SECONDS:
                delays = iter(_RESTART_DELAYS)
            if (delay := next(delays, None)) is None:
                break
            await self._record_failure(app, "restart", cause, restarts=app.record.restarts + 1)
            await asyncio.sleep(delay)
        await self._record_failure(app, "give_up", cause, given_up=True)
        given_up = [other for other in self._apps.values() if other.record.given_up and other is not app]
        for oldest in given_up[: -(_MAX_GIVEN_UP - 1)]:
            await self._forget(oldest)

    async def _run(self, app: App) -> tuple[str, float | None]:
        """Returns why the service ended, and its seconds of uptime, which are None if it had no runner."""
        try:
            if not app.running:
                await app.start()
            began = time.monotonic()
            return f"{app.name} {await app.ended()}.", time.monotonic() - began
        except AnthillError as error:
            return str(error), None if error.code in ("RUNNER_DOWN", "TOO_MANY_SERVICES") else 0
        except OSError as error:
            return f"{app.name} could not be started: {error}", 0

    async def _forget(self, app: App) -> None:
        async with self._locks.setdefault(app.name, asyncio.Lock()):
            if self._apps.get(app.name) is app:
                await self._remove(app)

    async def _record_failure(self, app: App, operation: str, cause: str, **changes: object) -> None:
        app.record = app.record.model_copy(update=changes)
        owner = app.record.owner
        row = Row(
            guardian="wiseoldant",
            operation=operation,
            params={"name": app.name},
            error=cause,
            outcome="failed",
            caller="guardians",
            colony_id=owner.colony_id,
            cell_id=owner.cell_id,
        )
        await self._audit.record(row)
        await self._save()

    async def _save(self) -> None:
        try:
            await self._registry.save([app.record for app in self._apps.values()])
        except OSError as error:  # with a full disk, services must still be stopped and restarted
            logger.error("The list of services could not be saved, so a restart will use an older one: %s", error)
