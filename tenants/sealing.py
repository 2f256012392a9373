"""Keys derived from the server's secret, and the encryption of stored secrets."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def derived_key(purpose: str) -> bytes:
    return salted_hmac("planloom", purpose, algorithm="sha256").digest()


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(derived_key("stored secrets")))


def seal(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    """Raises `cryptography.fernet.InvalidToken` if the server's secret has changed since `seal`."""
    return _cipher().decrypt(sealed).decode()


def is_sealed(secret: str, sealed: str) -> bool:
    try:
        return unseal(sealed) == secret
    except InvalidToken:
        return False
