"""The request edge: every REST view learns its caller and enters their tenant here."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any, ClassVar, TypeVar

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponseBase
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.views import APIView

from telemetry.logs import note
from tenants.access.admission import Peer, admit, bearer_in
from tenants.access.callers import Caller, Role
from tenants.limits.nesting import shallow
from tenants.problems import Forbidden, Problem, Unavailable, read_json
from tenants.rest.errors import PROBLEM_JSON, ProblemBody, error_response, problem_response
from tenants.scope import as_tenant

Handler = TypeVar("Handler", bound=Callable[..., Any])


def documented(name: str, answer: Any, *, status: int = 200, **more: Any) -> Callable[[Handler], Handler]:
    refusal = OpenApiResponse(ProblemBody, "The call was refused.")
    responses = {status: OpenApiResponse(answer, "Done."), ("default", PROBLEM_JSON): refusal}
    return extend_schema(operation_id=name, responses=responses, **{"request": None, **more})


class TenantView(APIView):
    roles: ClassVar[Mapping[str, frozenset[Role]]]
    caller: Caller
    peer: Peer

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self._scope:
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.method not in self.roles:
            self.http_method_not_allowed(request)
        meta = request.META
        self.peer = Peer(meta.get("HTTP_ORIGIN"), meta.get("HTTP_HOST", ""), meta.get("REMOTE_ADDR", ""))
        self.caller = admit(bearer_in(meta.get("HTTP_AUTHORIZATION", "")), self.peer)
        note(tenant=self.caller.tenant)
        self._scope.enter_context(as_tenant(self.caller.tenant))
        # The target comes first, so that a 403 never reveals that someone else's exists.
        self.locate(**kwargs)
        if self.caller.role not in self.roles[str(request.method)]:
            holders = {"user": "conversation token", "person": "workspace token"}
            holder = holders.get(self.caller.role, f"{self.caller.role} key")
            raise Forbidden(f"This call is not open to a {holder}.")

    def locate(self, **ids: Any) -> None:
        """Find what the address names, or raise `NotFound`."""

    def body(self) -> object:
        return shallow(read_json(self.request.body or b"{}"))

    def handle_exception(self, exc: Exception) -> Any:
        match exc:
            case Problem():
                return problem_response(exc)
            case OperationalError() | InterfaceError():
                return problem_response(Unavailable("The database cannot be reached. Try again shortly."))
            case APIException():
                return error_response(exc.status_code, exc.default_code, str(exc.detail))
            case _:
                raise exc
