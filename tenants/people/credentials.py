"""What a person signs in with, and how an account goes back to the owner of its address.

A tenant admin who is shown an invitation link can open it themselves. So an account made that way is
not `proven`, and whatever was set on it is dropped when the address's owner turns up.
"""

import secrets

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.urls import reverse

from tenants.audit import actor_of, audit
from tenants.models import Person
from tenants.scope import across_tenants


@transaction.atomic
def reclaim(person: Person, *, actor: str, password: str | None = None) -> None:
    """Drop every way to sign in but `password`. The change signs the person out everywhere."""
    person.set_password(password)
    person.save(update_fields=["password"])
    prove(person)
    audit_account(person, "Reset sign-in", actor=actor)


def prove(person: Person) -> None:
    """Mark the address as this person's, and drop what a former holder could have added."""
    Authenticator.objects.filter(user=person).delete()
    SocialAccount.objects.filter(user=person).delete()
    person.proven = True
    person.save(update_fields=["proven"])


def reset_password(person: Person, *, actor: str) -> str:
    # Letters and digits only, so that a double click selects all of it.
    password = secrets.token_hex(12)
    reclaim(person, actor=actor, password=password)
    return password


def password_if_needed(person: Person, *, reset: bool, actor: str) -> str | None:
    """A new password, if one is asked for or the person has no way to sign in."""
    can_sign_in = person.has_usable_password() or SocialAccount.objects.filter(user=person).exists()
    return reset_password(person, actor=actor) if reset or not can_sign_in else None


def with_two_factor(person: str) -> Exists:
    """An annotation, for a query whose field `person` holds a person."""
    return Exists(Authenticator.objects.filter(user=OuterRef(person), type=Authenticator.Type.TOTP))


def reset_path(person: Person) -> str:
    ids = {"uidb36": user_pk_to_url_str(person), "key": default_token_generator.make_token(person)}
    return reverse("account_reset_password_from_key", kwargs=ids)


def audit_account(person: Person, action: str, *, actor: str | None = None) -> None:
    """No tenant owns an account, so this goes to the operator's trail."""
    with across_tenants():
        audit(actor=actor or actor_of(person), action=action, subject=person.email)
