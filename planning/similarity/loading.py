"""Finds the embedding model in its folder or on Hugging Face, and never makes a turn wait for a download."""

import asyncio
import logging
import threading
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from planning.similarity.embedder import Embedder

logger = logging.getLogger(__name__)

OFF = "off"
REPO, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
RETRY_SECONDS = 600
DISK_SECONDS = 10
DOWNLOAD_SECONDS = 120


class Similarity:
    """Loads on first use, so that a process whose models never hesitate loads and downloads nothing."""

    def __init__(self, source: str) -> None:
        """`source` is a folder, "off", or empty for the default model."""
        self._source = source
        self._embedder: Embedder | None = None
        self._lock = threading.Lock()
        self._loader: threading.Thread | None = None
        self._disk_tried = threading.Event()
        self._retry_at = 0.0

    async def compare(self, said: Sequence[str], known: Sequence[str]) -> list[list[float]] | None:
        return None if self._source == OFF else await asyncio.to_thread(self._compare, said, known)

    def wait(self) -> bool:
        """Load it now, even if that takes a download, and say whether it is there."""
        if self._source != OFF:
            self._start().join(DOWNLOAD_SECONDS)
        return self._embedder is not None

    def _compare(self, said: Sequence[str], known: Sequence[str]) -> list[list[float]] | None:
        if self._embedder is None:
            self._start()
            self._disk_tried.wait(DISK_SECONDS)
        return self._embedder.compare(said, known) if self._embedder else None

    def _start(self) -> threading.Thread:
        with self._lock:
            idle = self._loader is None or not (self._loader.is_alive() or self._embedder)
            if self._loader is None or (idle and time.monotonic() >= self._retry_at):
                self._loader = threading.Thread(target=self._load, name="embedding-model", daemon=True)
                self._loader.start()
            return self._loader

    def _load(self) -> None:
        try:
            files = _in_folder(Path(self._source).expanduser()) if self._source else self._from_hub()
            from planning.similarity.embedder import Embedder

            self._embedder = Embedder(*files)
        # The hub's client, the tokenizer and the runtime share no base class for their errors.
        except Exception as error:
            self._retry_at = time.monotonic() + RETRY_SECONDS
            logger.warning(
                "The embedding model could not be loaded (%s), so small models decide without it. Set "
                "PLANLOOM_EMBEDDING_MODEL to a folder that holds one, or to off.",
                error,
            )
        finally:
            self._disk_tried.set()

    def _from_hub(self) -> tuple[Path, Path]:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.utils.tqdm import disable_progress_bars

        def fetch(name: str) -> Path:
            if isinstance(kept := try_to_load_from_cache(REPO, name, revision=REVISION), str):
                return Path(kept)
            self._disk_tried.set()
            with disable_progress_bars():
                return Path(hf_hub_download(REPO, name, revision=REVISION))

        return fetch(MODEL_FILES[0]), fetch("tokenizer.json")


def _in_folder(folder: Path) -> tuple[Path, Path]:
    model = next((folder / name for name in MODEL_FILES if (folder / name).is_file()), None)
    if model is None or not (folder / "tokenizer.json").is_file():
        raise FileNotFoundError(f"{folder} must hold tokenizer.json and one of {', '.join(MODEL_FILES)}")
    return model, folder / "tokenizer.json"


@cache
def similarity() -> Similarity:
    return Similarity(settings.EMBEDDING_MODEL)
