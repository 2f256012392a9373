"""Signs a request to the Standard Webhooks specification, so that its receiver can tell who sent it."""

from base64 import b64encode
from collections.abc import Callable, Mapping
from datetime import UTC, datetime

from standardwebhooks import Webhook

from tenants.sealing import derived_key


def signing_secret(tenant_id: int, slug: str) -> str:
    # A slug can be taken again after its tenant is deleted, and an id after the database is reset.
    return "whsec_" + b64encode(derived_key(f"signing {tenant_id} {slug}")).decode()


def signer(secret: str, message_id: str) -> Callable[[bytes], Mapping[str, str]]:
    """For `Outbound.post_json`. Give every attempt at one message the same id."""

    def sign(body: bytes) -> Mapping[str, str]:
        now = datetime.now(UTC)
        return {
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(secret).sign(message_id, now, body),
        }

    return sign
