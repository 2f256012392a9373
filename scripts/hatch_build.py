"""Builds the frontend into a wheel or an sdist, unless it is there and current."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parent.parent
FRONTEND = ROOT / "frontend"
BUILT = ROOT / "planloom" / "web" / "widget.js"
# An installer that unpacks an sdist may date each file by the moment that it wrote it.
IS_SDIST = (ROOT / "PKG-INFO").exists()


class FrontendHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        # What scripts/npm.py needs to find Node, or to fetch it.
        return [] if _is_current() else ["filelock>=3.18", "py-rattler>=0.30", "rich>=14"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # `make setup` builds the frontend of an editable install, and again whenever it changes.
        if version == "editable" or _is_current():
            return
        if not _is_newer(FRONTEND / "node_modules" / ".package-lock.json", FRONTEND / "package-lock.json"):
            _npm("ci", "--no-audit", "--no-fund", "--prefer-offline", "--include=dev")
        _npm("run", "build")


def _is_current() -> bool:
    return BUILT.exists() if IS_SDIST else _is_newer(BUILT, *_sources())


def _is_newer(product: Path, *sources: Path) -> bool:
    return product.exists() and all(each.stat().st_mtime <= product.stat().st_mtime for each in sources)


def _sources() -> Iterator[Path]:
    for folder, subfolders, names in os.walk(FRONTEND):
        subfolders[:] = set(subfolders) - {"node_modules", "dist"}
        yield from (Path(folder, name) for name in names)


def _npm(*arguments: str) -> None:
    if subprocess.run([sys.executable, "-m", "scripts.npm", *arguments], cwd=ROOT).returncode:
        sys.exit(
            f"planloom: `npm {' '.join(arguments)}` failed. Fix the error above, or install a built wheel."
        )
