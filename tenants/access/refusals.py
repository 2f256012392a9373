"""Why a caller who was once known is turned away."""

from tenants.problems import Forbidden, Unauthenticated


class TokenExpired(Unauthenticated):
    code = "token_expired"

    def __init__(self) -> None:
        super().__init__("This token has expired. Get a new one.")


class Revoked(Unauthenticated):
    code = "revoked"

    def __init__(self) -> None:
        super().__init__("This access has been withdrawn.")


class Suspended(Forbidden):
    code = "suspended"

    def __init__(self) -> None:
        super().__init__("This service is suspended. Its owner can ask the platform's operator why.")


class OriginRefused(Forbidden):
    code = "origin_refused"
