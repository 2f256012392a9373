"""What work on one stream is done with, for as long as one lease lasts."""

from dataclasses import dataclass, field

from execution.core.vocabulary import Command, RecordUsage
from execution.news import Delta, Publisher
from tenants.gateway.calls import Completion, ModelError, Prompt
from tenants.gateway.gateway import Gateway
from tenants.models import Tenant
from tenants.outbound.guard import Outbound
from tenants.outbound.reach import Reach
from tenants.scope import current_tenant
from tenants.threads import in_thread
from tenants.vocabulary import ModelRole


@dataclass(frozen=True)
class Tools:
    gateway: Gateway
    outbound: Outbound
    publisher: Publisher


@dataclass
class Workbench:
    tools: Tools
    stream: str
    conversation: str
    #: The usage of model calls, until the driver's next commit takes it along.
    unrecorded: list[Command] = field(default_factory=list)
    #: The pieces of the reply that have been streamed.
    written: list[str] = field(default_factory=list)
    _reach: Reach | None = None

    async def ask(
        self, role: ModelRole, prompt: Prompt, *, agent: str, reply_to: int | None = None
    ) -> Completion:
        """Call a model. With `reply_to`, its text is streamed as the reply to that turn."""

        def show(text: str) -> None:
            self.tools.publisher.delta(self.conversation, Delta(reply_to or 0, len(self.written), text))
            self.written.append(text)

        if reply_to:
            self.written = []
        try:
            completion = await self.tools.gateway.complete(
                role, prompt, agent=agent, conversation=self.conversation, on_text=show if reply_to else None
            )
        except ModelError as error:
            if error.usage:
                self.unrecorded.append(RecordUsage(error.usage))
            raise
        self.unrecorded.append(RecordUsage(completion.usage))
        return completion

    async def reach(self) -> Reach:
        if self._reach is None:
            self._reach = Reach.of(await in_thread(Tenant.objects.get)(id=current_tenant()))
        return self._reach
