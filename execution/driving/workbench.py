"""What work on one stream is done with, for as long as one lease lasts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Protocol, TypeVar, TypeVarTuple, cast

from execution.core.vocabulary import Command, RecordUsage
from execution.log.journal import Journal
from execution.news import Delta, Publisher
from tenants.gateway.calls import Completion, Prompt
from tenants.gateway.gateway import Gateway
from tenants.models import Tenant
from tenants.outbound.guard import Outbound
from tenants.outbound.reach import Reach
from tenants.scope import current_tenant
from tenants.vocabulary import ModelRole


class Closable(Protocol):
    async def close(self) -> None: ...


T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Kept = TypeVar("Kept", bound=Closable)


@dataclass(frozen=True)
class Tools:
    gateway: Gateway
    outbound: Outbound
    publisher: Publisher
    journal: Journal


@dataclass
class Workbench:
    tools: Tools
    stream: str
    conversation: str
    #: The usage of model calls, until the driver's next commit takes it along.
    unrecorded: list[Command] = field(default_factory=list)
    #: The pieces of the reply that have been streamed.
    written: list[str] = field(default_factory=list)
    _kept: dict[str, Closable] = field(default_factory=dict)

    def keep(self, name: str, make: Callable[[], Kept]) -> Kept:
        """Something that outlives one piece of work, and is closed when the lease ends."""
        if name not in self._kept:
            self._kept[name] = make()
        return cast(Kept, self._kept[name])

    async def close(self) -> None:
        for kept in self._kept.values():
            await kept.close()

    def start_reply(self, turn: int) -> Callable[[str], None]:
        """Returns the function that streams it, piece by piece."""
        written = self.written = list[str]()

        publisher, pieces = self.tools.publisher, count()

        def show(text: str) -> None:
            if text:
                if not (written and publisher.extend_delta(self.conversation, turn, text)):
                    publisher.delta(self.conversation, Delta(turn, next(pieces), text))
                written.append(text)

        return show

    async def ask(
        self,
        role: ModelRole,
        prompt: Prompt,
        *,
        agent: str,
        on_text: Callable[[str], None] | None = None,
        conversation: str | None = None,
    ) -> Completion:
        return await self.tools.gateway.complete(
            role,
            prompt,
            agent=agent,
            conversation=conversation or self.conversation,
            on_text=on_text,
            on_usage=lambda usage: self.unrecorded.append(RecordUsage(usage)),
        )

    async def configured(self, read: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        return await self.tools.gateway.configuration.get(read, *arguments)

    async def tenant(self) -> Tenant:
        return await self.configured(_tenant)

    async def reach(self) -> Reach:
        return await self.configured(_reach)


def _reach() -> Reach:
    return Reach.of(_tenant())


def _tenant() -> Tenant:
    return Tenant.objects.get(id=current_tenant())
