"""What every request and socket passes first: who calls, from which page, and how often."""

from dataclasses import dataclass
from ipaddress import IPv6Address, IPv6Network, ip_address

from tenants.access.callers import BACKENDS, Caller, identify
from tenants.access.keys import is_unknown_key
from tenants.access.origins import is_listed, is_own
from tenants.access.refusals import OriginRefused, Revoked, TokenExpired
from tenants.limits.rate import TooManyStrangers, Use, is_flooding, spend, spend_stranger
from tenants.problems import Unauthenticated
from tenants.text import storable


@dataclass(frozen=True, slots=True)
class Peer:
    """The other end of a connection, as its headers and its address describe it."""

    origin: str | None
    host: str
    address: str

    @property
    def visitor(self) -> str:
        """One subscriber has a whole /64 of IPv6 addresses."""
        try:
            address = ip_address(self.address)
        except ValueError:
            return self.address[:64]
        if isinstance(address, IPv6Address):
            return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
        return self.address


def bearer_in(authorization: str) -> str:
    """The secret in an Authorization header, or nothing."""
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def admit(secret: str, peer: Peer, use: Use = "requests") -> Caller:
    caller = _identified(secret, peer.visitor)
    if peer.origin is not None and not is_own(peer.origin, peer.host):
        _check_origin(caller, peer.origin)
    charge(caller, peer, use)
    return caller


def charge(caller: Caller, peer: Peer, use: Use = "requests") -> None:
    visitor = peer.visitor if caller.anonymous else None
    spend(use, tenant=caller.tenant, rate=caller.standing.requests_per_second, visitor=visitor)


def _identified(secret: str, visitor: str) -> Caller:
    """Only failures are counted and refused: behind a proxy, good callers may share a stranger's address."""
    if is_flooding(visitor) and is_unknown_key(secret):
        raise TooManyStrangers
    try:
        return identify(secret)
    except (TokenExpired, Revoked):
        # We signed these, and their holders must learn that they need a new one.
        raise
    except Unauthenticated:
        spend_stranger(visitor)
        raise


def _check_origin(caller: Caller, origin: str) -> None:
    if caller.role in BACKENDS:
        raise OriginRefused(
            f"A {caller.role} key is secret, and must not be in a web page. "
            "Give the page a client key or a conversation token."
        )
    if not is_listed(origin, caller.standing.origins):
        raise OriginRefused(
            f"Pages at {storable(origin[:200])} may not use this key or token. Add that to the key's origins."
        )
