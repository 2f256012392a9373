"""Every sentence that the engine itself says to a user, in each language."""

import re
import tomllib
from importlib.resources import files

LANGUAGES: dict[str, dict[str, str]] = {
    language: tomllib.loads(files(__name__).joinpath(f"{language}.toml").read_text("utf-8"))
    for language in ("en", "de")
}
_MARKDOWN = re.compile(r"([\\`*_\[\]<>])")


def words_of(locale: str | None) -> dict[str, str]:
    language = locale.lower().replace("_", "-").partition("-")[0] if locale else "en"
    return LANGUAGES.get(language, LANGUAGES["en"])


def say(locale: str | None, key: str, **values: object) -> str:
    """For a reply, which is Markdown: whatever is filled in stays plain text."""
    escaped = {name: _MARKDOWN.sub(r"\\\1", " ".join(str(value).split())) for name, value in values.items()}
    return words_of(locale)[key].format_map(escaped)
