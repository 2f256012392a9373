"""Downloads a model's files from Hugging Face, going on from where an earlier attempt stopped."""

import hashlib
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.file_download import http_get
from huggingface_hub.utils.tqdm import disable_progress_bars

from planloom.demo.errors import SetupError
from planloom.demo.progress import task

WEIGHTS = "model.safetensors"
SMALL_FILES = ("config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json")


class _ReportingFile(io.BufferedWriter):
    def __init__(self, path: Path, report: Callable[[int], None]) -> None:
        super().__init__(io.FileIO(path, "a"))
        self._report = report

    def write(self, chunk: Any, /) -> int:
        written = super().write(chunk)
        self._report(self.tell())
        return written


def download(repo: str, folder: Path) -> None:
    """Put the files that Ollama needs into `folder`."""
    try:
        with disable_progress_bars():
            _download(repo, folder)
    # The hub's client lets its HTTP library's errors through, and they share no base class with its own.
    except Exception as error:
        raise SetupError(
            f"could not download {repo} from huggingface.co ({error}). Start again to go on from where it "
            "stopped, or use a model that you already have, with --base-url and --model."
        ) from error


def _download(repo: str, folder: Path) -> None:
    remote = get_hf_file_metadata(hf_hub_url(repo, WEIGHTS))
    with task(f"Downloading {repo}", size=remote.size) as report:
        for name in SMALL_FILES:
            hf_hub_download(repo, name, local_dir=folder)
        # hf_hub_download throws a partial file away, which hurts at this size.
        with _ReportingFile(folder / WEIGHTS, report) as file:
            http_get(hf_hub_url(repo, WEIGHTS), file, resume_size=file.tell(), expected_size=remote.size)
    with task("Checking the download"), (folder / WEIGHTS).open("rb") as weights:
        if hashlib.file_digest(weights, "sha256").hexdigest() != remote.etag:
            (folder / WEIGHTS).unlink()
            raise ValueError("the weights did not match their checksum, and have been removed")
