"""The base of the REST views that write to the log."""

from execution.runtime import Runtime
from tenants.rest.base import TenantView


class LogView(TenantView):
    @property
    def runtime(self) -> Runtime:
        runtime: Runtime = self.request.META["asgi.scope"]["state"]["runtime"]
        return runtime
