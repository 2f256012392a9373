"""Which hosts and addresses a tenant may reach."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from tenants.models import Tenant

Address = IPv4Address | IPv6Address
Networks = frozenset[IPv4Network | IPv6Network]

EVERYWHERE: Networks = frozenset({IPv4Network("0.0.0.0/0"), IPv6Network("::/0")})
GLOBAL_UNICAST = IPv6Network("2000::/3")
NAT64 = IPv6Network("64:ff9b::/96")
# Some Python versions call these global: protocol assignments, 6to4 relays, Azure's host agent, examples.
NOT_PUBLIC = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "3fff::/20")))


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if carried := address.ipv4_mapped or address.sixtofour:
            return is_public(carried)
        if address not in GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not _within(address, NOT_PUBLIC)


def may_connect(address: Address, granted: Networks) -> bool:
    return _within(address, granted) or is_public(address)


def _within(address: Address, networks: Iterable[IPv4Network | IPv6Network]) -> bool:
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    return any(address in network for network in networks)


def _plain(name: str) -> str:
    name = name.strip().rstrip(".").lower()
    with suppress(UnicodeError):
        name = name.encode("idna").decode()
    return name


@dataclass(frozen=True)
class Hosts:
    """A list of IP addresses, CIDR ranges and exact host names."""

    names: frozenset[str] = frozenset()
    networks: Networks = frozenset()

    def lists(self, host: str) -> bool:
        try:
            return _within(ip_address(host), self.networks)
        except ValueError:
            return _plain(host) in self.names


@lru_cache(maxsize=1024)
def _hosts(*entries: str) -> Hosts:
    names, networks = set(), set()
    for entry in entries:
        try:
            networks.add(ip_network(entry.strip(), strict=False))
        except ValueError:
            names.add(_plain(entry))
    return Hosts(frozenset(names), frozenset(networks))


@dataclass(frozen=True)
class Reach:
    """What a tenant may reach. The default is the public internet and nothing else."""

    private: Hosts = Hosts()
    approved: Hosts = Hosts()
    pinned: bool = False
    #: In whose residency report the calls are counted.
    tenant: int | None = None

    @classmethod
    def of(cls, tenant: "Tenant") -> Self:
        private, approved = _hosts(*tenant.private_hosts), _hosts(*tenant.approved_hosts)
        return cls(private, approved, bool(tenant.regions), tenant.id)

    def allows_host(self, host: str) -> bool:
        """Nothing tells which region a host is in, so a pinned tenant needs the operator's word for each."""
        return not self.pinned or self.approved.lists(host) or self.private.lists(host)

    def granted_for(self, host: str) -> Networks:
        """The private addresses that `host` may resolve to."""
        return (
            EVERYWHERE if self.private.names and _plain(host) in self.private.names else self.private.networks
        )
