"""The folder that holds the embedded database, the generated secret and the local model."""

import os
import secrets
from pathlib import Path

from filelock import FileLock


def home() -> Path:
    return Path(os.environ.get("PLANLOOM_HOME") or "~/.planloom").expanduser().resolve()


def generated_secret() -> str:
    """Return this home's secret, made on first use."""
    path = home() / "secret"
    with FileLock(home() / "secret.lock"):
        if not path.exists():
            write_secret(path, secrets.token_urlsafe(48))
        return read_secret(path)


def write_secret(path: Path, text: str) -> None:
    """Only its owner can read the file, and it appears only once it is whole."""
    unfinished = path.with_suffix(".new")
    unfinished.touch(mode=0o600)
    unfinished.write_text(text)
    unfinished.rename(path)


def read_secret(path: Path) -> str:
    """It may have been put back with an editor."""
    return path.read_text(encoding="utf-8-sig").strip()
