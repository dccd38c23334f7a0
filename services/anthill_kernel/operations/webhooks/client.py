"""Posts webhooks through the guardians. Nothing is retried here, or a receiver could get uncounted posts."""

import httpx2 as httpx

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.clients.problems import raise_problem
from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.contracts.kernel.webhooks import ANSWER_SECONDS, Destination, Letter, Receipt


class WebhookSenderClient:
    def __init__(self, http: httpx.AsyncClient, settings: Settings) -> None:
        self._http = http
        self._url = f"{settings.url('guardians')}/webhooks"
        self._headers = {"X-Life-Secret": settings.secret}

    async def check(self, request: ColonyRequest) -> None:
        """Refuses a colony whose webhook the guardians would not post to."""
        if request.webhook_url:
            await self._ask("check", Destination(url=request.webhook_url))

    async def post(self, letter: Letter) -> Receipt:
        try:
            return Receipt.model_validate_json((await self._ask("post", letter)).content)
        except AnthillError as error:
            return Receipt(error=str(error))

    async def _ask(self, route: str, body: Destination) -> httpx.Response:
        try:
            response = await self._http.post(
                f"{self._url}/{route}", json=body.model_dump(), headers=self._headers, timeout=2 * ANSWER_SECONDS
            )
        except httpx.TransportError:
            raise AnthillError("The guardians, who send webhooks, do not answer.", "SERVICE_DOWN", 503) from None
        raise_problem(response)
        return response
