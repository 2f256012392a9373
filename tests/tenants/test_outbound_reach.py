"""Which addresses and hosts count as within reach. Nothing here opens a connection."""

from ipaddress import IPv4Address, IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenants.models import Tenant
from tenants.outbound.reach import Reach, is_public, may_connect


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *(
            "192.0.0.100",
            "192.0.2.1",
            "192.88.99.1",
            "198.18.0.1",
            "224.0.1.1",
            "240.0.0.1",
            "255.255.255.255",
        ),
        *("::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1", "2001:db8::1", "3fff::1", "2001::1"),
        *("::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:7f00:1::"),
    ],
)
def test_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "172.32.0.1", "2a00:1450::1", "64:ff9b::93.184.216.34"])
def test_public(address):
    assert is_public(ip_address(address))


@given(st.ip_addresses(v=4))
def test_an_ipv4_address_inside_ipv6_is_judged_as_itself(address: IPv4Address):
    forms = [f"::ffff:{address}", f"64:ff9b::{address}", 0x2002 << 112 | int(address) << 80]
    assert {is_public(IPv6Address(form)) for form in forms} == {is_public(address)}


@pytest.mark.parametrize(
    ("host", "resolved", "allowed"),
    [
        ("10.0.0.5", "10.0.0.5", True),
        ("10.0.0.6", "10.0.0.6", False),
        ("shop.test", "192.168.7.200", True),
        ("shop.test", "::ffff:192.168.7.200", True),
        ("shop.test", "192.168.8.1", False),
        ("shop.test", "93.184.216.34", True),
        ("erp.test", "172.16.0.1", True),
        ("ERP.test.", "172.16.0.1", True),
        ("sub.erp.test", "172.16.0.1", False),
        ("xn--bro-hoa.test", "172.16.0.1", True),
    ],
)
def test_a_grant_is_an_address_a_range_or_an_exact_name(host, resolved, allowed):
    reach = Reach.of(Tenant(private_hosts=["10.0.0.5", "192.168.7.0/24", "Erp.test", "büro.test"]))
    assert may_connect(ip_address(resolved), reach.granted_for(host)) == allowed


@pytest.mark.parametrize(
    ("host", "allowed"),
    [("shop.test", True), ("10.0.0.5", True), ("sub.shop.test", False), ("93.184.216.34", False)],
)
def test_a_pinned_tenant_reaches_only_listed_hosts(host, allowed):
    hosts = {"approved_hosts": ["shop.test"], "private_hosts": ["10.0.0.0/8"]}
    assert Reach.of(Tenant(regions=["eu"], **hosts)).allows_host(host) == allowed
    assert Reach.of(Tenant(**hosts)).allows_host(host)
