"""Serves a ChatML model from Hugging Face through a private Ollama, importing it on first use."""

import json
import os
import shutil
import subprocess
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import loky
from filelock import FileLock

from planloom.demo.daemons import daemon, free_port, is_listening
from planloom.demo.errors import SetupError
from planloom.demo.programs import OLLAMA, locate
from planloom.demo.progress import task
from planloom.demo.weights import download

DEMO_REPO = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CONTEXT_TOKENS = 8192
IMPORTED_NAME = "imported"
QWEN2_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+"
    r"|\s+(?!\S)|\s+"
)


@dataclass(frozen=True)
class LocalModel:
    base_url: str
    name: str


@contextmanager
def local_model(repo: str, folder: Path) -> Iterator[LocalModel]:
    """Yield the model, loaded and warm. It is kept under `folder`, so only the first use needs a network."""
    ollama = locate(OLLAMA)
    name = repo.rpartition("/")[2].lower()
    folder = folder.resolve() / name
    folder.mkdir(parents=True, exist_ok=True)
    store = folder / "store"
    with ExitStack() as stack:
        with FileLock(folder / "lock"):
            if not store.exists():
                download(repo, folder / "download")
                with task(f"Converting {name} for Ollama"):
                    _convert(ollama, folder / "download", store)
            shutil.rmtree(folder / "download", ignore_errors=True)
            with task(f"Starting {name}"):
                host = stack.enter_context(_server(ollama, store))
                _load(host, name)
        yield LocalModel(base_url=f"http://{host}/v1", name=name)


def _environment(store: Path, host: str) -> dict[str, str]:
    return {
        # The user's own Ollama settings are meant for another server.
        **{name: value for name, value in os.environ.items() if not name.startswith("OLLAMA_")},
        # Ollama writes a key pair into its home.
        "HOME": str(store),
        "OLLAMA_HOST": host,
        "OLLAMA_MODELS": str(store / "models"),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_KEEP_ALIVE": "-1",
        # Each further slot costs 1.5 GB and saves nothing: a call takes the slot with the longest shared
        # prefix, so different system prompts overwrite one another's cache however many slots there are.
        "OLLAMA_NUM_PARALLEL": "1",
    }


@contextmanager
def _server(ollama: Path, store: Path) -> Iterator[str]:
    port = free_port()
    host = f"127.0.0.1:{port}"
    with daemon(
        [ollama, "serve"],
        log=store / "ollama.log",
        ready=lambda: is_listening(port),
        env=_environment(store, host),
    ):
        yield host


def _convert(ollama: Path, source: Path, store: Path) -> None:
    unfinished = store.with_name("unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    shutil.copyfile(Path(__file__).with_name("Modelfile"), source / "Modelfile")
    _name_word_splitting(source / "tokenizer.json")
    try:
        with _server(ollama, unfinished) as host:
            creation = subprocess.run(
                [ollama, "create", IMPORTED_NAME, "--quantize", "q8_0"],
                cwd=source,
                env=_environment(unfinished, host),
                capture_output=True,
                text=True,
            )
        if creation.returncode:
            reason = creation.stderr.rpartition("Error:")[2].strip()[-500:]
            raise SetupError(
                f"Ollama could not convert the model ({reason}). See that the disk of {store.parent} has "
                "four times the download's size free, and start again."
            )
        # As it starts, Ollama deletes the unquantised copies that it made, but it spares recent files.
        for blob in (unfinished / "models" / "blobs").iterdir():
            os.utime(blob, (0, 0))
        unfinished.rename(store)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _name_word_splitting(path: Path) -> None:
    """Ollama does not know SmolLM's way of splitting words, and its default cuts punctuation into tokens
    that the model never saw, which garbles JSON. Qwen2's, which it knows, splits nearly as SmolLM's does."""
    tokenizer = json.loads(path.read_bytes())
    tokenizer["pre_tokenizer"] = {"pretokenizers": [{"type": "Split", "pattern": {"Regex": QWEN2_WORDS}}]}
    path.write_text(json.dumps(tokenizer))


def _load(host: str, name: str) -> None:
    # Threads beyond the cores that a container or an affinity mask allows slow generation many times over.
    parameters = {"num_ctx": CONTEXT_TOKENS, "num_thread": loky.cpu_count(only_physical_cores=True)}
    # Ollama's default penalty steers the model away from quoting the user, and from naming a member.
    parameters["repeat_penalty"] = 1
    _post(host, "create", {"model": name, "from": IMPORTED_NAME, "parameters": parameters})
    _post(host, "generate", {"model": name, "prompt": "Hello", "options": {"num_predict": 1}})


def _post(host: str, action: str, body: dict[str, object]) -> None:
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    content = json.dumps({**body, "stream": False}).encode()
    try:
        without_proxy.open(f"http://{host}/api/{action}", content, timeout=600).close()
    except OSError as error:
        reason = error.read().decode() if isinstance(error, urllib.error.HTTPError) else error
        raise SetupError(
            f"Ollama could not load the model ({reason}). Free some memory and start again, or use a "
            "model that you already have, with --base-url and --model."
        ) from error
