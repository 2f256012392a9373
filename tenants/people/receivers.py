"""Audits what people change through django-allauth's pages."""

from allauth.account import signals as account
from allauth.mfa import signals as mfa
from allauth.mfa.models import Authenticator
from django.dispatch import receiver

from tenants.models import Person
from tenants.people.credentials import audit_account, prove


@receiver([account.password_changed, account.password_set])
def _password_changed(user: Person, **details: object) -> None:
    audit_account(user, "Changed password")


@receiver(account.password_reset)
def _password_reset(user: Person, **details: object) -> None:
    if not user.proven:
        prove(user)
    audit_account(user, "Reset password")


@receiver([mfa.authenticator_added, mfa.authenticator_removed, mfa.authenticator_reset])
def _two_factor_changed(
    signal: object, user: Person, authenticator: Authenticator, **details: object
) -> None:
    if signal is mfa.authenticator_reset:
        audit_account(user, "Replaced recovery codes")
    elif authenticator.type == Authenticator.Type.TOTP:
        audit_account(user, f"Turned two-factor {'on' if signal is mfa.authenticator_added else 'off'}")
