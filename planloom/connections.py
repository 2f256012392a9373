"""Uvicorn's two protocols, with the limits that they lack against a client that stalls or never stops."""

import asyncio

from django.conf import settings
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame

MAX_HEAD_BYTES = 64 * 2**10
MAX_FRAGMENTS = 1000


class _DropsStalledReader(asyncio.Protocol):
    """Closing a connection waits for what is unsent, so one that is never read would stay for ever."""

    transport: asyncio.Transport
    _stall: asyncio.TimerHandle | None = None

    def pause_writing(self) -> None:
        super().pause_writing()
        self._expect_progress()

    def resume_writing(self) -> None:
        self._stop_expecting()
        super().resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_expecting()
        super().connection_lost(exc)

    def _expect_progress(self, unsent_before: float = float("inf")) -> None:
        if (unsent := self.transport.get_write_buffer_size()) >= unsent_before:
            self.transport.abort()
        else:
            loop = asyncio.get_running_loop()
            self._stall = loop.call_later(settings.CLIENT_SECONDS, self._expect_progress, unsent)

    def _stop_expecting(self) -> None:
        if self._stall:
            self._stall.cancel()


class Http(_DropsStalledReader, HttpToolsProtocol):
    #: Received since the parser last handed anything on, and so held by it.
    _held = 0
    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_head()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._held += len(data)
        super().data_received(data)
        if self.transport.is_closing() or self not in self.connections:
            return
        if self._held > MAX_HEAD_BYTES:
            self.send_400_response(f"A request's address and headers can be {MAX_HEAD_BYTES:,} bytes.")
        elif self._held or (self.cycle and self.cycle.response_complete):
            self._await_head()

    def on_headers_complete(self) -> None:
        self._stop_waiting()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._held = 0
        # The rest of a refused body is read, so that its sender sees the refusal, but not for ever.
        if self.cycle and not self.cycle.response_complete:
            self._stop_waiting()
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._stop_waiting()
        super().on_message_complete()

    def _await_head(self) -> None:
        self._deadline = self._deadline or self.loop.call_later(settings.CLIENT_SECONDS, self.transport.close)

    def _stop_waiting(self) -> None:
        self._held = 0
        if self._deadline:
            self._deadline.cancel()
            self._deadline = None


class Websocket(_DropsStalledReader, WebSocketsSansIOProtocol):
    def handle_ping(self) -> None:
        if self.writable.is_set():
            super().handle_ping()
        else:
            # Pongs for a client that does not read would pile up.
            self.conn.data_to_send()

    def handle_cont(self, event: Frame) -> None:
        # Empty fragments never reach the limit on a frame's size.
        if len(self.frames) < MAX_FRAGMENTS:
            super().handle_cont(event)
        else:
            self.transport.abort()
