"""Posts webhooks for the kernel, which has no outside network. Stateless: the kernel signs and retries them."""

import asyncio
from base64 import b64encode
from contextlib import aclosing

import httpx2 as httpx

from anthill.base.destinations import Allowlist, Destinations
from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.kernel.webhooks import ANSWER_SECONDS, Letter, Receipt, parse_url, refusal


class WebhookSender:
    def __init__(self, settings: Settings) -> None:
        allowlist = Allowlist(settings.anthill_webhook_allowlist, "ANTHILL_WEBHOOK_ALLOWLIST")
        self._destinations = Destinations(allowlist, settings)

    async def check(self, text: str) -> None:
        url = parse_url(text)
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._destinations.check(url)
        except TimeoutError:
            raise refusal(f"its host's name was not resolved in {ANSWER_SECONDS} s") from None
        except AnthillError as error:
            raise refusal(str(error)) from None

    async def post(self, letter: Letter) -> Receipt:
        """No redirect is followed. The answer's body is never read: it could be endless, or repeat the URL."""
        url, headers = parse_url(letter.url), dict(letter.headers)
        if url.userinfo:
            headers["authorization"] = f"Basic {b64encode(f'{url.username}:{url.password}'.encode()).decode()}"
        request = httpx.Request("POST", url.copy_with(userinfo=b""), headers=headers, content=letter.body.encode())
        try:
            async with asyncio.timeout(ANSWER_SECONDS), aclosing(await self._destinations.send(request)) as response:
                return Receipt(status_code=response.status_code, retry_after=response.headers.get("retry-after"))
        except TimeoutError:
            return Receipt(error=f"No answer in {ANSWER_SECONDS} s.")
        except AnthillError as error:
            return Receipt(error=str(error), refused=error.code == "REFUSED")
        except httpx.ConnectError as error:
            return Receipt(error=f"No connection: {str(error)[:200] or 'it was closed'}.")
        except (httpx.HTTPError, OSError) as error:  # its text may quote the receiver
            return Receipt(error=f"The answer broke off, or was not HTTP ({type(error).__name__}).")
