"""Text that every database and every encoder accepts."""

import re

from pydantic import AfterValidator

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """For text that nobody can be asked to correct, such as a model's."""
    return UNSTORABLE.sub("\ufffd", text)


def printable(text: str) -> str:
    """One line, with a space for each control character."""
    return "".join(each if each.isprintable() else " " for each in text)


def refuse_unstorable(text: str) -> str:
    if found := UNSTORABLE.search(text):
        raise ValueError(
            f"Character {found.start() + 1} is U+{ord(found[0]):04X}, which is not text. Remove it"
        )
    return text


REFUSE_UNSTORABLE = AfterValidator(refuse_unstorable)
