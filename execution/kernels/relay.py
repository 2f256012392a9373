"""A script that runs inside the sandbox and relays between the server's pipes and the Jupyter kernel.

ZeroMQ holds a message of any length in memory, and connects to whatever a socket's path has become.
So the connection file and the sockets stay in here, and the server reads bounded lines of JSON.
"""

import json
import math
import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

OUTPUTS = {"stream", "display_data", "update_display_data", "execute_result", "error", "clear_output"}
KERNEL_FLAGS = ["--HistoryManager.enabled=False", "--InteractiveShell.colors=nocolor"]
REPLY_SECONDS = 2
INTERRUPT_EVERY = 0.7


def tell(kind: str, content: object = None) -> None:
    sys.stdout.write(encode(kind, content))
    sys.stdout.flush()


def encode(kind: str, content: object) -> str:
    return json.dumps([kind, content], ensure_ascii=False, separators=(",", ":")) + "\n"


class Relay:
    def __init__(self, output_bytes: int) -> None:
        import zmq
        from jupyter_client.manager import KernelManager

        self.output_bytes = output_bytes
        self.manager = KernelManager(transport="ipc", ip="/dev/shm/kernel", connection_file="/dev/shm/kernel")
        self.manager.kernel_spec_manager.kernel_dirs = []
        quiet = subprocess.DEVNULL
        self.manager.start_kernel(extra_arguments=KERNEL_FLAGS, stdin=quiet, stdout=quiet, stderr=quiet)
        self.client = self.manager.client()
        # With a full queue the kernel would drop messages, among them the one that ends a cell.
        self.client.context.setsockopt(zmq.RCVHWM, 0)
        self.client.context.setsockopt(zmq.RECONNECT_IVL, 20)
        self.client.start_channels(stdin=False, hb=False, control=False)
        self.client.wait_for_ready()
        self.poller = zmq.Poller()
        for source in (0, self.client.iopub_channel.socket, self.client.shell_channel.socket):
            self.poller.register(source, zmq.POLLIN)
        self.orders = b""
        self.begin(None)

    def begin(self, request: str | None) -> None:
        self.request = request
        self.started = self.idle = False
        self.reply: dict[str, Any] | None = None
        self.interrupt_at: float | None = None
        self.give_up_at = math.inf

    def serve(self) -> None:
        while self.manager.is_alive():
            if 0 in dict(self.poller.poll(100)) and not self.take_orders():
                return
            for channel in (self.client.iopub_channel, self.client.shell_channel):
                if channel.msg_ready():
                    self.hear(channel.get_msg())
            if self.idle and self.reply is not None:
                if any(item.get("source") == "ask_exit" for item in self.reply.get("payload", [])):
                    return
                self.finish(self.reply)
            elif self.idle and self.interrupt_at is None:
                # The kernel sends no reply when it fails in its own code, as on very deeply nested source.
                self.give_up_at = min(self.give_up_at, time.monotonic() + REPLY_SECONDS)
                if self.give_up_at <= time.monotonic():
                    self.finish(
                        {"status": "error", "ename": "KernelError", "evalue": "The cell could not be run."}
                    )
            # The kernel ignores a signal that comes before the cell has begun.
            elif self.started and self.interrupt_at is not None and self.interrupt_at <= time.monotonic():
                if self.idle:
                    # The signal hit the kernel's own code, which then sends no reply.
                    self.finish({"status": "error", "ename": "KeyboardInterrupt"})
                else:
                    self.manager.interrupt_kernel()
                    self.interrupt_at = time.monotonic() + INTERRUPT_EVERY

    def take_orders(self) -> bool:
        received = os.read(0, 1 << 20)
        *lines, self.orders = (self.orders + received).split(b"\n")
        for kind, code in map(json.loads, lines):
            if kind == "run":
                self.begin(self.client.execute(code, allow_stdin=False, stop_on_error=False))
            elif self.request:
                self.interrupt_at = time.monotonic()
        return bool(received)

    def hear(self, message: dict[str, Any]) -> None:
        if self.request is None or message["parent_header"].get("msg_id") != self.request:
            return
        kind, content = message["msg_type"], message["content"]
        if kind == "execute_input":
            self.started = True
            tell("count", content["execution_count"])
        elif kind == "execute_reply":
            self.reply = content
        elif kind == "status":
            self.idle = content["execution_state"] == "idle"
        elif kind == "stream":
            # In pieces, so that the server can keep the start of a text that is too long.
            text = content["text"][: self.output_bytes + 1]
            for start in range(0, len(text), 8192):
                tell(kind, {"name": content["name"], "text": text[start : start + 8192]})
        elif kind in OUTPUTS:
            if len(encode(kind, content).encode(errors="replace")) > self.output_bytes:
                tell("overflow")
            else:
                tell(kind, content)

    def finish(self, reply: dict[str, Any]) -> None:
        error = {"ename": str(reply.get("ename"))[:200], "evalue": str(reply.get("evalue", ""))[:2000]}
        tell("done", None if reply.get("status") == "ok" else error)
        self.begin(None)


def main(ceilings: dict[str, int], output_bytes: int) -> None:
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", errors="backslashreplace")
    tell("inside")
    for name, ceiling in ceilings.items():
        hard = resource.getrlimit(getattr(resource, name))[1]
        lowest = ceiling if hard == resource.RLIM_INFINITY else min(ceiling, hard)
        resource.setrlimit(getattr(resource, name), (lowest, lowest))
    # When the machine runs short, cells give way to the server.
    os.nice(5)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    relay = Relay(output_bytes)
    tell("ready")
    relay.serve()
    # A normal exit would wait for ZeroMQ to deliver to a kernel that is gone.
    os._exit(0)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
