"""What the package imports, against what it declares."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


def imports(node):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from (alias.name for alias in child.names)
        elif isinstance(child, ast.ImportFrom):
            yield child.module
        elif not (isinstance(child, ast.If) and ast.unparse(child.test) == "TYPE_CHECKING"):
            yield from imports(child)


def test_every_import_is_a_declared_dependency():
    declared = {canonicalize_name(Requirement(each).name) for each in PROJECT["project"]["dependencies"]}
    provided = {
        module
        for module, names in packages_distributions().items()
        if declared & set(map(canonicalize_name, names))
    }
    imported = {
        name.partition(".")[0]: str(path.relative_to(ROOT))
        for package in PACKAGES
        for path in (ROOT / package).rglob("*.py")
        for name in imports(ast.parse(path.read_text()))
    }
    assert "django" in imported
    allowed = {*provided, *PACKAGES, *sys.stdlib_module_names}
    assert {module: place for module, place in imported.items() if module not in allowed} == {}
