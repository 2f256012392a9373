"""Standard input as lines that an event loop can wait for, be it a terminal, a pipe or a file."""

import asyncio
import io
import threading
from contextlib import suppress


def typed_lines() -> asyncio.Queue[str | None]:
    """None marks the end."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[str | None]()

    def read() -> None:
        # The loop may have closed by the time that a line comes.
        with suppress(RuntimeError):
            # Unbuffered, since Python cannot exit while a thread holds a buffer's lock.
            with suppress(OSError), io.FileIO(0, closefd=False) as source:
                for line in source:
                    loop.call_soon_threadsafe(lines.put_nowait, line.decode("utf-8-sig", "replace").strip())
            loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()
    return lines
