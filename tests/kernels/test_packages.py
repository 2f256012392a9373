"""Which packages the planner is told about."""

import venv

from execution.kernels.kernel import installed_packages
from tests.kernels.harness import PYTHON


def test_the_data_packages_are_named_and_the_servers_own_are_not():
    packages = set(installed_packages(PYTHON))
    assert {"pandas", "numpy", "matplotlib", "scikit-learn", "openpyxl"} <= packages
    assert not {"django", "planloom", "pytest", "ruff", "pandas-stubs", "psycopg-binary", "uvloop"} & packages


def test_a_package_that_the_operator_adds_is_named_without_its_dependencies(tmp_path):
    venv.create(tmp_path, symlinks=True)
    assert installed_packages(tmp_path / "bin/python") == []
    (site,) = tmp_path.glob("lib/*/site-packages")
    for name, requires in {"Tide_Tables": "Requires-Dist: moon>=1\n", "moon": ""}.items():
        (site / f"{name}-1.dist-info").mkdir()
        (site / f"{name}-1.dist-info/METADATA").write_text(f"Name: {name}\nVersion: 1\n{requires}")
    assert installed_packages(tmp_path / "bin/python") == ["tide-tables"]
