"""`planloom demo`: starts a model, loads the example tenants and serves them."""

import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, get_args

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from filelock import FileLock, Timeout
from rich.console import Console

from planloom import demo
from planloom.demo.address import DEFAULT_PORT, choose_port, origin
from planloom.demo.bubblewrap import put_bubblewrap_on_path
from planloom.demo.errors import SetupError
from planloom.demo.local_model import CONTEXT_TOKENS, DEMO_REPO, local_model
from planloom.demo.own_model import KEY_VARIABLE, doubts_about
from planloom.demo.progress import task
from planloom.demo.projects import seed_projects
from planloom.demo.tools import PLACEHOLDER_URL, stock_room
from planloom.demo.welcome import welcome
from planloom.home import home
from planloom.management.base import PlanloomCommand
from planloom.migrating import require_database
from planloom.serving import serve
from planning.bundles.applying import apply_bundle
from planning.bundles.documents import Document
from planning.bundles.reading import bundle_in
from planning.bundles.spec import Bundle
from planning.similarity.loading import similarity
from tenants.vocabulary import Api

EXAMPLES = Path(demo.__file__).with_name("tenants.yaml")
# On a CPU, parallel steps queue for the one model, and a quick call may wait behind them all.
ENDPOINT = {"name": "demo", "region": "local", "timeout": 600, "quick_timeout": 600}


class Command(PlanloomCommand):
    help = "Start a local model, load the example tenants and serve them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, help=f"Default: {DEFAULT_PORT}, or a free one if it is busy.")
        parser.add_argument(
            "--base-url", help=f"Use this model server instead. Its key, if any, is read from {KEY_VARIABLE}."
        )
        parser.add_argument("--model", help="The model's name at --base-url.")
        parser.add_argument("--api", choices=get_args(Api), help="What --base-url speaks. Default: openai.")

    def handle(self, *args: object, **options: Any) -> None:
        if settings.PRODUCTION:
            raise CommandError(
                "the demo adds example tenants and prints their keys, so it does not run in production "
                "mode. Unset DATABASE_URL and REDIS_URL."
            )
        own = {name: options[name] for name in ("base_url", "model", "api") if options[name] is not None}
        if own and not {"base_url", "model"} <= own.keys():
            raise CommandError("to use a model that you already have, give both --base-url and --model.")
        try:
            with suppress(KeyboardInterrupt), _only_demo_in_this_home(), ExitStack() as stack:
                _interrupt_on_signals()
                host = options["host"]
                port = choose_port(host, options["port"])
                tools = stack.enter_context(stock_room(home() / "demo-tools.port"))
                bundle = self._with_own_model(tools, **own) if own else self._with_local_model(tools, stack)
                put_bubblewrap_on_path()
                with task("Loading the example tenants"):
                    require_database()
                    apply_bundle(bundle)
                    seed_projects(bundle)
                    text = welcome(bundle, origin(host, port))
                serve(host=host, port=port, on_ready=lambda: Console(soft_wrap=True).print(text))
        except SetupError as error:
            raise CommandError(error) from error

    def _with_own_model(self, tools: str, *, base_url: str, model: str, api: str = "openai") -> Bundle:
        key = os.environ.get(KEY_VARIABLE, "").strip()
        bundle = _examples(tools, api=api, base_url=base_url, model=model, api_key=key)
        with task(f"Checking {base_url}"):
            doubt = doubts_about(base_url=base_url, model=model, api=api, key=key)
        if doubt:
            self.stderr.write(f"Warning: {doubt}", self.style.WARNING)
        return bundle

    def _with_local_model(self, tools: str, stack: ExitStack) -> Bundle:
        model = stack.enter_context(local_model(DEMO_REPO, home() / "models"))
        with task("Loading the embedding model"):
            similarity().wait()
        return _examples(
            tools, api="ollama", base_url=model.base_url, model=model.name, context_tokens=CONTEXT_TOKENS
        )


def _examples(tools: str, **endpoint: object) -> Bundle:
    filled = EXAMPLES.read_bytes().replace(PLACEHOLDER_URL.encode(), tools.encode())
    return bundle_in(Document(EXAMPLES.name, filled), extra_endpoints=[ENDPOINT | endpoint])


@contextmanager
def _only_demo_in_this_home() -> Iterator[None]:
    # A second demo would point the first one's tenants at its own model.
    try:
        held = FileLock(home() / "demo.lock").acquire(blocking=False)
    except Timeout:
        raise SetupError(
            f"a demo is already running on {home()}. Stop it, or set PLANLOOM_HOME to another folder."
        ) from None
    with held:
        yield


def _interrupt_on_signals() -> None:
    def interrupt(*_: object) -> None:
        # An impatient second Ctrl-C must not cut the clean-up short.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    # The server stops gracefully on SIGTERM but knows no SIGHUP. Under nohup, a hang-up stays ignored.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
