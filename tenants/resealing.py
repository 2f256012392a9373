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
        for model, column in _sealed_columns():
            rows = model._base_manager.all()
            for id, stored in list(rows.values_list("pk", column)):
                if not stored:
                    continue
                try:
                    with transaction.atomic():
                        # Read again under a lock, or a secret that someone has just replaced would return.
                        for current in rows.select_for_update().filter(pk=id).values_list(column, flat=True):
                            outcome.count += rows.filter(pk=id).update(**{column: _resealed(current)})
                except InvalidToken:
                    outcome.unreadable.append(f"{model._meta.verbose_name} {id}, {column}")
    return outcome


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
