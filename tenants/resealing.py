"""Seals every stored secret again under the server's current secret."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from cryptography.fernet import InvalidToken
from django.apps import apps
from django.db import transaction
from django.db.models import Model

from tenants.scope import across_tenants
from tenants.sealing import seal, unseal

# django-allauth keeps a second factor's secrets among other values, in one JSON column.
SECOND_FACTORS = "mfa.Authenticator"
SEALED_IN_SECOND_FACTOR = ("secret", "seed", "migrated_codes")


@dataclass
class Resealed:
    count: int = 0
    #: Where a value is that none of the server's secrets opens. It is left as it was.
    unreadable: list[str] = field(default_factory=list)


def reseal_all() -> Resealed:
    outcome = Resealed()
    with across_tenants():
        for model, id, column, _ in _stored_secrets():
            row = model._base_manager.filter(pk=id)
            try:
                with transaction.atomic():
                    # Read again under a lock, or a secret that someone has just replaced would return.
                    # A lock on a tenant's key too could deadlock with an edit that refers to the tenant.
                    for current in row.select_for_update(no_key=True).values_list(column, flat=True):
                        outcome.count += row.update(**{column: _resealed(current)})
            except InvalidToken:
                outcome.unreadable.append(f"{model._meta.verbose_name} {id}, {column}")
    return outcome


def count_unreadable() -> int:
    """The stored secrets that none of the server's secrets opens. Changes nothing."""
    count = 0
    with across_tenants():
        for *_, value in _stored_secrets():
            try:
                _resealed(value)
            except InvalidToken:
                count += 1
    return count


def _stored_secrets() -> Iterator[tuple[type[Model], object, str, object]]:
    for model, column in _sealed_columns():
        for id, value in list(model._base_manager.values_list("pk", column)):
            if value:
                yield model, id, column, value


def _sealed_columns() -> Iterator[tuple[type[Model], str]]:
    for model in apps.get_models():
        if model._meta.label == SECOND_FACTORS:
            yield model, "data"
        for column in model._meta.local_fields:
            if column.name.startswith("sealed_"):
                yield model, column.name


def _resealed(value: Any) -> Any:
    if isinstance(value, dict):
        return value | {key: _resealed(value[key]) for key in SEALED_IN_SECOND_FACTOR if key in value}
    if isinstance(value, list):
        return [_resealed(item) for item in value]
    return value and seal(unseal(value))
