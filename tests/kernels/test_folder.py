"""The server's use of a folder in which a cell may have left anything."""

import os
import threading
from contextlib import suppress

import pytest

from execution.kernels.folder import MAX_FILES, ProjectFolder
from execution.kernels.trees import delete


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def folder(root):
    return ProjectFolder(root)


@pytest.fixture
def outside(tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "file").write_text("secret")
    yield outside
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"file": "secret"}


def test_files_are_written_stamped_read_and_removed(folder):
    folder.write("a/é b.csv", b"one")
    before = folder.scan()
    assert list(before) == ["a/é b.csv"]
    assert folder.scan() == before
    folder.write("a/é b.csv", b"two")
    assert folder.scan() != before
    assert (folder.read("a/é b.csv", 3), folder.read("a/é b.csv", 2)) == (b"two", None)
    folder.remove("a/é b.csv")
    folder.remove("never/there")
    assert (folder.scan(), folder.read("a/é b.csv", 3)) == ({}, None)


@pytest.mark.parametrize("path", ["../outside/file", "a/../../outside/file", "{}/file", "", "a//b"])
def test_a_path_cannot_leave_the_folder(folder, outside, path):
    for use in (folder.remove, lambda path: folder.read(path, 9), lambda path: folder.write(path, b"")):
        with pytest.raises(ValueError, match="not a path inside"):
            use(path.format(outside))


@pytest.mark.parametrize("path", ["to-file", "to-folder/file", "pipe", "pipe/file", "directory"])
def test_what_is_no_regular_file_is_never_read_and_gives_way_to_a_write(root, folder, outside, path):
    (root / "to-file").symlink_to(outside / "file")
    (root / "to-folder").symlink_to(outside)
    (root / "directory/inner").mkdir(parents=True)
    os.mkfifo(root / "pipe")
    assert (folder.scan(), folder.read(path, 9)) == ({}, None)
    folder.remove("to-folder/file")
    folder.write(path, b"new")
    assert folder.read(path, 9) == b"new"


def test_a_link_swapped_in_meanwhile_is_not_followed(root, folder, outside):
    (root / "link").symlink_to(outside)
    (root / "real").mkdir()
    (root / "real/file").write_text("own")
    done = threading.Event()

    def swap():
        while not done.is_set():
            for name in ("link", "real"):
                with suppress(OSError):
                    (root / name).rename(root / "x")
                    (root / "x").rename(root / name)

    swapper = threading.Thread(target=swap)
    swapper.start()
    try:
        read = {folder.read("x/file", 9) for _ in range(2000)}
        sizes = {stamp.size for _ in range(300) for stamp in folder.scan().values()}
    finally:
        done.set()
        swapper.join()
    assert read <= {None, b"own"}
    assert sizes == {3}


def test_a_scan_skips_hidden_odd_and_deep_names(root, folder):
    odd = [".hidden", ".git/a", "__pycache__/a", "a\nb", "a\\b", "\udcff", "\u202eb", "x" * 201]
    for path in ["kept", *odd, "d/" * 10 + "a"]:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).touch()
    assert list(folder.scan()) == ["kept"]


def test_a_flood_of_files_does_not_push_out_earlier_ones(root, folder):
    folder.write("upload.csv", b"")
    for number in range(MAX_FILES + 50):
        (root / f"x{number}").touch()
    found = folder.scan()
    assert len(found) == MAX_FILES
    assert "upload.csv" in found


def test_taking_permissions_away_hides_nothing(root, folder):
    folder.write("a/b", b"own")
    (root / "a/b").chmod(0)
    (root / "a").chmod(0)
    assert (list(folder.scan()), folder.read("a/b", 9)) == (["a/b"], b"own")


def test_deleting_copes_with_links_locks_and_any_depth(root, outside):
    (root / "tree").mkdir()
    (root / "tree/link").symlink_to(outside)
    for _ in range(1100):
        (root / "new").mkdir()
        (root / "tree").rename(root / "new/tree")
        (root / "new/tree").chmod(0)
        (root / "new").rename(root / "tree")
    delete(root)
    assert not root.exists()
