"""Where the embedding model comes from, and that a turn never waits for its download."""

import threading
from pathlib import Path

import huggingface_hub

from planning.similarity.loading import MODEL_FILES, REPO, REVISION, Similarity, similarity


def downloaded():
    assert similarity().wait()
    return Path(huggingface_hub.try_to_load_from_cache(REPO, "tokenizer.json", revision=REVISION)).parent


async def test_a_folder_can_be_named(tmp_path):
    (tmp_path / "tokenizer.json").symlink_to(downloaded() / "tokenizer.json")
    (tmp_path / "model.onnx").symlink_to(downloaded() / MODEL_FILES[0])
    compare = Similarity(str(tmp_path)).compare
    ((near, far),) = await compare(["a small dog"], ["puppy", "income tax"])
    assert near > far + 0.3
    assert await compare(["東京までの切符をください"], ["puppy"]) is None
    assert len(await compare(["word " * 5000, "", "\ufffd"], ["puppy"])) == 3


async def test_a_bad_folder_is_reported_once_and_costs_no_turn(tmp_path, caplog):
    missing = Similarity(str(tmp_path))
    assert [await missing.compare(["a"], ["b"]), await missing.compare(["a"], ["b"])] == [None, None]
    assert caplog.text.count("must hold tokenizer.json") == 1


async def test_a_turn_goes_on_while_the_model_downloads(monkeypatch):
    folder, arrived = downloaded(), threading.Event()

    def download(repo, name, revision):
        assert arrived.wait(60)
        return folder / name

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *args, **kwargs: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    fresh = Similarity("")
    assert await fresh.compare(["a dog"], ["puppy"]) is None
    arrived.set()
    assert fresh.wait()
    assert await fresh.compare(["a dog"], ["puppy"])
