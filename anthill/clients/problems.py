"""Turns a service's error response (an RFC 9457 problem document) into the matching exception."""

import httpx2 as httpx

from anthill.base.errors import AnthillError, Refusal, TransientError
from anthill.contracts.turn.approvals import NEEDED, Ask, MustWait


def raise_problem(response: httpx.Response) -> None:
    if response.is_success:
        return
    if response.headers.get("content-type") != "application/problem+json":
        cause = f"{response.url} answered {response.status_code} {response.reason_phrase}; see that service's log."
        raise AnthillError(cause, "SERVICE_ERROR", 502)
    problem = response.json()
    if problem["error_code"] == "REFUSED":
        raise Refusal(problem["detail"])
    if problem["error_code"] == NEEDED:
        raise MustWait(Ask.model_validate_json(problem["detail"]))
    kind = TransientError if problem["error_code"] in TransientError.CODES else AnthillError
    raise kind(problem["detail"], problem["error_code"], response.status_code)
