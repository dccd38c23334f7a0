"""Routes through which the kernel, which has no outside network, checks webhook URLs and posts webhooks."""

from fastapi import APIRouter

from anthill.base.settings import Settings
from anthill.contracts.kernel.webhooks import Destination, Letter, Receipt
from anthill_guardians.webhook_sender import WebhookSender


def webhook_routes(settings: Settings) -> APIRouter:
    router, webhook_sender = APIRouter(prefix="/webhooks"), WebhookSender(settings)

    @router.post("/check", status_code=204)
    async def check(destination: Destination) -> None:
        await webhook_sender.check(destination.url)

    @router.post("/post")
    async def post(letter: Letter) -> Receipt:
        return await webhook_sender.post(letter)

    return router
