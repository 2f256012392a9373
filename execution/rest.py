"""What the REST views of this app share."""

from io import BytesIO

from django.http import FileResponse, HttpRequest
from drf_spectacular.types import OpenApiTypes

from execution.runtime import Runtime
from tenants.rest.base import TenantView

BYTES = {"application/octet-stream": OpenApiTypes.BINARY}


def runtime_of(request: HttpRequest) -> Runtime:
    runtime: Runtime = request.META["asgi.scope"]["state"]["runtime"]
    return runtime


class LogView(TenantView):
    @property
    def runtime(self) -> Runtime:
        return runtime_of(self.request)


def download(name: str, content: bytes) -> FileResponse:
    # Never inline or by its own type: a user's page must not run on our origin.
    filename = " ".join(name.split())
    response = FileResponse(
        BytesIO(content), as_attachment=True, filename=filename, content_type="application/octet-stream"
    )
    # In few pieces, the whole file is handed over at once and a slow reader holds no thread.
    response.block_size = 2**20
    return response
