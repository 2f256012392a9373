"""Keys derived from the server's secret, and the encryption of stored secrets."""

import secrets
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Iterable
from functools import lru_cache

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.utils.crypto import salted_hmac


def derived_keys(purpose: str) -> list[bytes]:
    """Write with the first. The others come from earlier secrets, and are for reading only."""
    return [_derived(purpose, secret) for secret in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)]


@lru_cache(maxsize=64)
def _derived(purpose: str, secret: str) -> bytes:
    return salted_hmac("planloom", purpose, secret, algorithm="sha256").digest()


def _cipher(keys: Iterable[bytes]) -> MultiFernet:
    return MultiFernet(Fernet(urlsafe_b64encode(key)) for key in keys)


def seal(secret: str) -> str:
    """Keep the result in a column whose name starts with `sealed_`, where `planloom reseal` finds it."""
    return _cipher(derived_keys("stored secrets")).encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    """Raises `cryptography.fernet.InvalidToken` if the server no longer has the secret that sealed it."""
    return _unsealed(sealed, *derived_keys("stored secrets"))


@lru_cache(maxsize=1024)
def _unsealed(sealed: str, *keys: bytes) -> str:
    return _cipher(keys).decrypt(sealed).decode()


def is_sealed(secret: str, sealed: str) -> bool:
    try:
        return unseal(sealed) == secret
    except InvalidToken:
        return False


def new_signing_secret() -> str:
    """Sealed, and in the form that Standard Webhooks libraries take."""
    return seal("whsec_" + b64encode(secrets.token_bytes(32)).decode())
