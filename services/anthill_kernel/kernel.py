"""Builds the kernel's parts and connects them: the scenarios, the listeners and the background work."""

from collections.abc import Coroutine
from functools import partial
from typing import Any

from anthill.clients.tree import NestClient
from anthill.contracts.kernel.colonies import ScenarioName
from anthill.contracts.turn.grants import GrantSigner
from anthill.store.turn_queue import TurnQueue
from anthill_kernel.engine.colonies import Colonies, Kind, Listeners
from anthill_kernel.engine.services import Services
from anthill_kernel.engine.slots import Slots
from anthill_kernel.engine.turn_services import TurnServices
from anthill_kernel.mechanisms.approvals.resolver import Resolver, expire_requests
from anthill_kernel.mechanisms.documents import retrieval
from anthill_kernel.mechanisms.documents.intake import Intake
from anthill_kernel.mechanisms.memory import ranking
from anthill_kernel.mechanisms.memory.skill_bank import bank_in
from anthill_kernel.operations.archives.importer import Importer
from anthill_kernel.operations.colonies.gpu import Gpu
from anthill_kernel.operations.colonies.queue import Queue
from anthill_kernel.operations.colonies.retention import retain
from anthill_kernel.operations.steering.terms import watch, with_terms
from anthill_kernel.operations.system.colony_counts import ColonyCounts
from anthill_kernel.operations.system.timings import Timings
from anthill_kernel.operations.webhooks.client import WebhookSenderClient
from anthill_kernel.operations.webhooks.dispatcher import Dispatcher
from anthill_kernel.operations.webhooks.outbox import Outbox
from anthill_kernel.operations.webhooks.signing import Signer
from anthill_kernel.operations.workspace.apps_api import stop_apps
from anthill_kernel.scenarios.builds.wiring import BUILD
from anthill_kernel.scenarios.city.wiring import CITY
from anthill_kernel.scenarios.life.wiring import LIFE
from anthill_kernel.scenarios.quiz.wiring import QUIZ
from anthill_kernel.scenarios.wiring import Wiring

SCENARIOS: dict[ScenarioName, Wiring[Any]] = {"build": BUILD, "life": LIFE, "quiz": QUIZ, "city": CITY}
SCENE_FOLDS = {name: wiring.scene for name, wiring in SCENARIOS.items()}
REPORTERS = {name: wiring.reporter for name, wiring in SCENARIOS.items()}


class Kernel:
    """The parts that routes and background work share."""

    def __init__(self, services: Services, turn_queue: TurnQueue) -> None:
        settings, http, redis = services.settings, services.http, services.redis
        pause, outage = settings.cell_api_pause_backoff, settings.anthill_model_outage_wait
        turn_services = TurnServices(turn_queue, services.proxy, GrantSigner(settings.secret), Slots(), pause, outage)
        kinds: dict[str, Kind] = {name: wiring.kind(services) for name, wiring in SCENARIOS.items()}
        colonies = Colonies(services.log, turn_services, services.workspace, kinds, services.castes)
        sender, outbox = WebhookSenderClient(http, settings), Outbox(redis, colonies)

        self.services = services
        self.colonies = colonies
        self.queue = Queue(colonies, settings.anthill_max_colonies, settings.anthill_min_free_vram_mb, Gpu().free_mb)
        self.approvals = Resolver(settings.anthill_approval_timeout)
        self.webhooks = Dispatcher(colonies, outbox, Signer(settings, redis), sender.post)
        self.importer = Importer(colonies, services, SCENE_FOLDS)
        self.documents = Intake(services.index)
        self.counts = ColonyCounts(colonies)
        self.timings = Timings()

        colonies.listeners = Listeners(
            before_create=[sender.check],
            amend_creation=[partial(with_terms, colonies, settings)],
            after_create=[self.documents.inject],
            on_event=[self.webhooks.notice, self.counts.notice, self.timings.notice],
            on_destroy=[
                partial(stop_apps, NestClient(http, settings.url("guardians"), settings.secret)),
                outbox.forget,
                self.counts.forget,
                bank_in(redis).forget,
            ],
            drop_indexes=[
                lambda colony_id: services.index.discard(ranking.namespace_of(colony_id)),
                lambda colony_id: services.index.discard(retrieval.namespace_of(colony_id)),
            ],
        )

    def background_work(self) -> list[Coroutine[Any, Any, None]]:
        """What runs beside the colonies, until the kernel stops."""
        days = self.services.settings.anthill_retention_days
        return [
            self.queue.run(),
            *([retain(self.colonies, days)] if days else []),
            expire_requests(self.colonies, self.approvals),
            self.webhooks.run(),
            self.importer.recover(),
            watch(self.colonies),
        ]
