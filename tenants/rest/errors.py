"""Errors as `application/problem+json`."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

import orjson
from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel

from tenants.problems import Fault, NotFound, Problem
from tenants.text import storable

PROBLEM_JSON = "application/problem+json"


class ProblemBody(BaseModel):
    status: int
    code: str
    title: str
    detail: str
    faults: list[Fault]


def problem_json(status: int, code: str, detail: str, faults: Sequence[Fault] = ()) -> bytes:
    title = HTTPStatus(status).phrase
    return orjson.dumps({"status": status, "code": code, "title": title, "detail": detail, "faults": faults})


def error_response(status: int, code: str, detail: str, faults: Sequence[Fault] = ()) -> HttpResponse:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}, 503: {"Retry-After": "1"}}
    body = problem_json(status, code, detail, faults)
    return HttpResponse(body, status=status, content_type=PROBLEM_JSON, headers=headers.get(status))


def problem_response(problem: Problem) -> HttpResponse:
    response = error_response(problem.status, problem.code, storable(str(problem)), problem.faults)
    if problem.retry_after:
        response["Retry-After"] = problem.retry_after
    return response


async def send_problem(send: Any, problem: Problem, *, close: bool = False) -> None:
    """For an ASGI application, which has no Django around it."""
    response = problem_response(problem)
    response["Content-Length"] = len(response.content)
    if close:
        response["Connection"] = "close"
    headers = [(name.lower().encode(), value.encode()) for name, value in response.items()]
    await send({"type": "http.response.start", "status": problem.status, "headers": headers})
    await send({"type": "http.response.body", "body": response.content})


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(400, "malformed", "The request could not be read.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem_response(NotFound("address"))


def server_error(request: HttpRequest) -> HttpResponse:
    return error_response(500, "internal", "Something went wrong on our side. It has been logged.")
