"""Reads a bundle."""

from collections.abc import Sequence

from planning.bundles.documents import Document
from planning.bundles.secrets import from_environment
from planning.bundles.spec import Bundle
from tenants.problems import Malformed, parse


def bundle_in(document: Document, *, extra_endpoints: Sequence[dict[str, object]] = ()) -> Bundle:
    if not (data := document.data()):
        raise Malformed(f"{document.name} describes nothing. A bundle has `endpoints`, `tenants` or both.")
    with document.locating():
        data = from_environment(data)
        if extra_endpoints:
            data["endpoints"] = [*data.get("endpoints", ()), *extra_endpoints]
        return parse(Bundle, data)
