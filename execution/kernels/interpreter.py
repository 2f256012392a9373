"""What a Python installation consists of, and which of its packages are worth naming to a planner."""

import json
import re
import subprocess
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import Distribution, distributions
from pathlib import Path

PROBE = "import json, site, sys; print(json.dumps([sys.prefix, sys.base_prefix, site.getsitepackages()]))"
# Named even when another package depends on them.
STAPLES = ("pandas", "numpy", "matplotlib", "scikit-learn", "scipy", "openpyxl")
DATA_PACKAGES = (
    *("pyarrow", "polars", "duckdb", "statsmodels", "seaborn", "plotly", "altair", "sympy", "networkx"),
    *("xgboost", "lightgbm", "torch", "xarray", "geopandas", "nltk", "xlrd"),
)
TOOLING = re.compile(
    r"stubs$|^types-|-types$|^(pip|uv|setuptools|wheel|editables|planloom|playwright|nbclient|ipykernel)$"
    r"|^(pytest|mypy|langgraph|hatch|import-linter)"
)
TOOLING_TOPICS = re.compile(r"^Framework :: Django|:: (Testing|Quality Assurance|Build Tools)")
MAX_PACKAGES = 40


@dataclass(frozen=True)
class Installation:
    # Never a whole prefix, which may be a checkout or a home.
    paths: tuple[Path, ...]
    package_folders: tuple[Path, ...]


@cache
def installation(python: Path) -> Installation:
    answer = subprocess.run([python, "-I", "-c", PROBE], capture_output=True, check=True, env={}, timeout=60)
    prefix, base, sites = json.loads(answer.stdout)
    roots = (Path(prefix), Path(base), Path(base).resolve(), python.resolve().parent.parent)
    paths = [root / name for root in roots for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
    folders = tuple(folder for folder in map(Path, sites) if folder.is_dir())
    return Installation(tuple(path for path in (*paths, *folders) if path.exists()), folders)


def installed_packages(python: Path) -> list[str]:
    """The data packages, then whatever the operator added, by the names that pip knows. Blocks."""
    folders = installation(python.absolute()).package_folders
    return list(_packages(tuple((str(folder), folder.stat().st_mtime_ns) for folder in folders)))


@lru_cache(maxsize=8)
def _packages(versions: tuple[tuple[str, int], ...]) -> tuple[str, ...]:
    found = {
        _normal(package.name): package
        for package in distributions(path=[folder for folder, _ in versions])
        if package.name
    }
    needed = _dependencies(found)
    known = [name for name in (*STAPLES, *DATA_PACKAGES) if name in found]
    added = sorted(name for name in found.keys() - needed - set(known) if not _is_tooling(name, found[name]))
    return (*known, *added)[:MAX_PACKAGES]


def _dependencies(found: dict[str, Distribution]) -> set[str]:
    """The packages that another one requires, outright or through an extra that is itself required."""
    needed = set()
    pending = [(name, "") for name in found]
    seen = set(pending)
    while pending:
        name, extra = pending.pop()
        for line in found[name].requires or []:
            condition = re.search(r"extra\s*==\s*['\"](.+?)['\"]", line)
            wanted = re.match(r"([\w.-]+)\s*(?:\[(.*?)\])?", line)
            if wanted and _normal(condition[1] if condition else "") == extra:
                other = _normal(wanted[1])
                needed.add(other)
                extras = {(other, _normal(part)) for part in (wanted[2] or "").split(",") if other in found}
                pending += extras - seen
                seen |= extras
    return needed


def _is_tooling(name: str, package: Distribution) -> bool:
    topics = package.metadata.get_all("Classifier") or []
    return bool(TOOLING.search(name)) or any(map(TOOLING_TOPICS.search, topics))


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip()).lower()
