"""Leases, capacity, kernels and research sources."""

import sys
from pathlib import Path

from planloom.settings.environment import count, seconds, text

LEASE_SECONDS = seconds("PLANLOOM_LEASE_SECONDS", 15.0)
HANDOVER_SECONDS = seconds("PLANLOOM_HANDOVER_SECONDS", 25.0)
MAX_CLAIMS = count("PLANLOOM_MAX_CLAIMS", 1000)
MAX_SOCKETS = count("PLANLOOM_MAX_SOCKETS", 20_000)
CLIENT_SECONDS = seconds("PLANLOOM_CLIENT_SECONDS", 20.0)

KERNEL_PYTHON = Path(text("PLANLOOM_KERNEL_PYTHON") or sys.executable)
KERNEL_IDLE_SECONDS = seconds("PLANLOOM_KERNEL_IDLE_SECONDS", 600.0)
KERNEL_MEMORY_MB = count("PLANLOOM_KERNEL_MEMORY_MB", 2048)
CELL_SECONDS = seconds("PLANLOOM_CELL_SECONDS", 300.0)
EMBEDDING_MODEL = text("PLANLOOM_EMBEDDING_MODEL")
SOURCE_URLS = {
    "arxiv": text("PLANLOOM_ARXIV_URL", "https://export.arxiv.org"),
    "huggingface": text("PLANLOOM_HUGGINGFACE_URL", "https://huggingface.co"),
}
