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
    raise error_from(problem["detail"], problem["error_code"], response.status_code)


def error_from(detail: str, code: str, status: int) -> Exception:
    if code == "REFUSED":
        return Refusal(detail)
    if code == NEEDED:
        return MustWait(Ask.model_validate_json(detail))
    return (TransientError if code in TransientError.CODES else AnthillError)(detail, code, status)
