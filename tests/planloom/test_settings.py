"""Variables mean what they say, or are refused by name."""

import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from planloom.home import generated_secret
from planloom.settings import stores, work


@pytest.mark.parametrize("secret", ["$2b$12$abc", "$HOME", "x", "wörd with spaces"])
def test_any_text_is_a_secret(monkeypatch, secret):
    monkeypatch.setenv("PLANLOOM_SECRET_KEY", secret)
    assert runpy.run_path(stores.__file__)["SECRET_KEY"] == secret


def test_a_secret_that_was_put_back_with_an_editor_is_the_same_secret(monkeypatch, tmp_path):
    monkeypatch.setenv("PLANLOOM_HOME", str(tmp_path))
    secret = generated_secret()
    (tmp_path / "secret").write_bytes(f"\ufeff{secret}\r\n".encode())
    assert generated_secret() == secret


@pytest.mark.parametrize(("given", "read"), [("", 15), ("0.5", 0.5), ("1e2", 100)])
def test_a_number_is_read_as_written_and_an_empty_one_means_the_default(monkeypatch, given, read):
    monkeypatch.setenv("PLANLOOM_LEASE_SECONDS", given)
    assert runpy.run_path(work.__file__)["LEASE_SECONDS"] == read


@pytest.mark.parametrize("name", ["PLANLOOM_LEASE_SECONDS", "PLANLOOM_MAX_CLAIMS"])
@pytest.mark.parametrize("given", ["2m", "0", "-1", "nan", "soon"])
def test_anything_else_is_refused_by_name(monkeypatch, name, given):
    monkeypatch.setenv(name, given)
    with pytest.raises(ImproperlyConfigured, match=f"{name} must be .*{given}"):
        runpy.run_path(work.__file__)
