"""Planloom installed outside the checkout. Only its dependencies are borrowed from the tests' own Python."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import urllib.request
import venv
from pathlib import Path

import pytest

from tests.support.api import Api
from tests.support.model_server import ModelServer
from tests.support.ports import free_port
from tests.support.team import script
from tests.support.visitor import Visitor

pytestmark = pytest.mark.timeout(600)

ROOT = Path(__file__).parents[2]
UV = ROOT / ".tools" / "bin" / "uv"
PACKAGES = ("planloom", "realtime", "execution", "planning", "tenants", "telemetry")
NO_PROGRAMS = {"PATH": "/nonexistent"}


def run(*command, cwd=ROOT, **variables):
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def sources():
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    return [name for name in listed if (ROOT / name).is_file()]


def install(source, folder, **variables):
    """Returns the installed files. The path to the dependencies does not bring their editable Planloom."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    flags = ["--no-deps", "--no-build-isolation", "--no-cache", "--python", folder / "bin" / "python"]
    run(UV, "pip", "install", *flags, source, cwd=folder, **variables)
    return {
        str(path.relative_to(packages)): path.read_bytes()
        for name in PACKAGES
        for path in (packages / name).rglob("*")
        if path.is_file()
    }


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "hatchling", "build", "--directory", folder)
    return folder


@pytest.fixture(scope="module")
def from_wheel(built):
    return install(next(built.glob("*.whl")), built / "venv", **NO_PROGRAMS)


def test_the_wheel_holds_every_file_of_the_packages_and_the_built_frontend(from_wheel):
    web = {str(path.relative_to(ROOT)) for path in (ROOT / "planloom" / "web").rglob("*") if path.is_file()}
    assert "planloom/web/widget.js" in web
    assert set(from_wheel) == web | {name for name in sources() if name.split("/")[0] in PACKAGES}


def test_the_sdist_installs_the_same_without_node(built, from_wheel, tmp_path):
    assert (
        install(next(built.glob("*.tar.gz")), tmp_path, **NO_PROGRAMS, XDG_CACHE_HOME="/dev/null")
        == from_wheel
    )


def test_a_git_address_installs_the_same_by_building_the_frontend(from_wheel, tmp_path):
    clone = tmp_path / "repository"
    for name in sources():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, clone / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "The working tree"]):
        run(*git, *step, cwd=clone)
    assert not (clone / "planloom" / "web").exists()
    assert install(f"git+{clone.as_uri()}", tmp_path / "venv").keys() == from_wheel.keys()


@pytest.mark.usefixtures("from_wheel")
def test_the_installed_demo_serves_its_pages_and_answers(built, tmp_path):
    origin = f"http://127.0.0.1:{(port := free_port())}"
    with ModelServer(script("small_talk", scripted="Hello from the wheel.")) as model:
        command = [built / "venv" / "bin" / "planloom", "demo", "--port", str(port)]
        with subprocess.Popen(
            [*command, "--base-url", model.url, "--model", "scripted"],
            cwd=tmp_path,
            env={**os.environ, "PLANLOOM_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", **NO_PROGRAMS},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as demo:
            try:
                output = ""
                while "Ctrl-C" not in output:
                    line = demo.stdout.readline()
                    assert line, output
                    output += line
                assert "cells will be refused" not in output
                use_demo(origin, output)
            finally:
                demo.kill()


def use_demo(origin, output):
    visitor = Visitor(origin)
    assert (
        visitor.sign_in(*re.search(r"/admin/\s+Email: (\S+)\s+Password: (\S+)", output).groups()).status
        == 302
    )
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for path in ("/widget.js", "/example/", "/chat/", "/workspace/", "/admin/keys/"):
        page = visitor.send(path)
        assert page.status == 200, path
        assets = re.findall(r'"\.?(/(?:assets|static)/[^"]+)"', page.text)
        assert assets, path
        for asset in assets:
            opener.open(origin + asset).close()
    key, agent = re.search(r"/example/#key=(\S+)&agent=(\S+)", output).groups()
    assert Api(origin, key).chat(agent).ask("Hello") == "Hello from the wheel."
