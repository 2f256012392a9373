"""Signs a request to the Standard Webhooks specification, so that its receiver can tell who sent it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from cryptography.fernet import InvalidToken
from django.db import transaction
from standardwebhooks import Webhook

from tenants.audit import audit
from tenants.models import Tenant
from tenants.sealing import new_signing_secret, unseal

OVERLAP = timedelta(hours=24)


class NoSigningSecret(Exception):
    pass


def signing_secret(tenant: Tenant) -> str:
    try:
        return unseal(tenant.sealed_signing_secret)
    except InvalidToken:
        raise NoSigningSecret(
            "The tenant's signing secret cannot be decrypted, as the server's secret has changed. "
            f"Run `planloom signing_secret {tenant.slug} --rotate`."
        ) from None


def reveal_signing_secret(tenant: Tenant, *, actor: str) -> str:
    """For showing to a person."""
    secret = signing_secret(tenant)
    audit(actor=actor, action="Viewed signing secret", subject=tenant.slug)
    return secret


@transaction.atomic
def rotate_signing_secret(tenant: Tenant, *, overlap: timedelta = OVERLAP, actor: str) -> str:
    """Return a new secret. During the overlap each request is also signed with the one before."""
    tenant.sealed_old_signing_secret = ""
    with suppress(NoSigningSecret):
        if overlap and signing_secret(tenant):
            tenant.sealed_old_signing_secret = tenant.sealed_signing_secret
    tenant.sealed_signing_secret = new_signing_secret()
    tenant.old_signing_secret_until = datetime.now(UTC) + overlap
    tenant.save(
        update_fields=["sealed_signing_secret", "sealed_old_signing_secret", "old_signing_secret_until"]
    )
    audit(actor=actor, action="Rotated signing secret", subject=tenant.slug)
    return signing_secret(tenant)


def signer(tenant: Tenant, message_id: str) -> Callable[[bytes], Mapping[str, str]]:
    """For `Outbound.post_json`. Give every attempt at one message the same id."""
    secrets = [signing_secret(tenant)]
    until = tenant.old_signing_secret_until
    if tenant.sealed_old_signing_secret and until and datetime.now(UTC) < until:
        with suppress(InvalidToken):
            secrets.append(unseal(tenant.sealed_old_signing_secret))

    def sign(body: bytes) -> Mapping[str, str]:
        now = datetime.now(UTC)
        return {
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(Webhook(each).sign(message_id, now, body) for each in secrets),
        }

    return sign
