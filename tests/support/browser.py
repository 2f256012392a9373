"""Finds Chromium for the browser tests. Run as a module, it installs one if there is none."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


@cache
def chromium_path() -> str:
    for path in filter(None, map(shutil.which, NAMES)):
        # Ubuntu's package is a script that only tells you to install the snap.
        if subprocess.run([path, "--version"], capture_output=True).returncode == 0:
            return path
    # Playwright's sync API refuses a thread that already has an event loop, as the caller's may.
    with ThreadPoolExecutor() as thread:
        path = thread.submit(_playwrights_own).result()
    if not Path(path).exists():
        raise FileNotFoundError("There is no Chromium. Put one on PATH, or let `make test` install one.")
    return path


def _playwrights_own() -> str:
    with sync_playwright() as playwright:
        return playwright.chromium.executable_path


def _install() -> None:
    release = Path("/etc/os-release")
    if os.geteuid() == 0 and release.exists() and "ID=debian" in release.read_text().splitlines():
        commands = [
            ["apt-get", "update"],
            ["apt-get", "install", "-y", "--no-install-recommends", "chromium"],
        ]
    else:
        commands = [[sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]]
    for command in commands:
        if subprocess.run(command, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"}).returncode:
            sys.exit(f"`{' '.join(command)}` failed. The browser tests need Chromium or Chrome on PATH.")


if __name__ == "__main__":
    try:
        chromium_path()
    except FileNotFoundError:
        _install()
