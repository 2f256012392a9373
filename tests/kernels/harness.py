"""Drives real kernels from plain tests, on the event loop that the server uses."""

import asyncio
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import orjson
import uvloop

from execution.kernels.kernel import Kernel, Limits
from execution.kernels.scratch import Scratch

PYTHON = Path(sys.executable)
CHECKOUT = Path(__file__).parents[2]


class Driven:
    def __init__(self, runner, kernel):
        self.wait, self.kernel, self.folder = runner.run, kernel, kernel.folder

    def run(self, code, on_outputs=lambda outputs: None):
        result = self.wait(self.kernel.run(code, on_outputs))
        assert_valid(result.outputs)
        return result

    def value(self, code):
        result = self.run(code)
        assert result.error is None
        return result.outputs[-1]["data"]["text/plain"]

    def cancel_once_it_prints(self, code):
        async def cancel():
            task = asyncio.create_task(self.kernel.run(code, lambda outputs: task.cancel()))
            await asyncio.wait([task])
            return task.cancelled()

        return self.wait(cancel())


@contextmanager
def started(python=PYTHON, **limits):
    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        kernel = runner.run(Kernel.start(python=python, limits=Limits(**limits)))
        try:
            yield Driven(runner, kernel)
        finally:
            runner.run(kernel.close())


def assert_valid(outputs):
    assert b"\\u0000" not in orjson.dumps(outputs)
    for output in outputs:
        nbformat.validate(output, ref="output", version=4, version_minor=5)


def assert_stopped(result, words, *, lost):
    assert words in result.error
    assert words in result.outputs[-1]["evalue"]
    assert (result.limit, result.kernel_lost) == (True, lost)


def scratches_holding(name):
    probe = Scratch()
    probe.remove()
    return list(probe.path.parent.glob(f"planloom-kernel-*/project/{name}"))
