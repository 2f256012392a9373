"""Adds people to the current tenant, and gives them passwords."""

import secrets
from typing import Annotated

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from pydantic import AfterValidator, StringConstraints

from tenants.fields import Closed, Name
from tenants.models import Membership, Person
from tenants.people.roles import PersonRole

DEFAULT_ROLE: PersonRole = "analyst"


def _address(text: str) -> str:
    try:
        validate_email(text)
    except ValidationError:
        raise ValueError("This should be an email address, such as analyst@harbour.example") from None
    return text


Email = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=254), AfterValidator(_address)
]


class Newcomer(Closed):
    """What is left out stays as it is, for someone who is already known."""

    email: Email
    name: Name | None = None
    role: PersonRole | None = None


@transaction.atomic
def enrol(newcomer: Newcomer) -> Membership:
    """A new person cannot sign in until they are given a password."""
    person, _ = Person.objects.update_or_create(
        email=newcomer.email, defaults=newcomer.model_dump(include={"name"}, exclude_none=True)
    )
    membership, _ = Membership.objects.update_or_create(
        person=person,
        defaults=newcomer.model_dump(include={"role"}, exclude_none=True),
        create_defaults={"role": newcomer.role or DEFAULT_ROLE},
    )
    return membership


def reset_password(person: Person) -> str:
    """Return a new password. The change signs the person out everywhere."""
    # Letters and digits only, so that a double click selects all of it.
    password = secrets.token_hex(12)
    person.set_password(password)
    person.save(update_fields=["password"])
    return password
