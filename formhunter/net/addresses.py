"""The address guard's decision: which hosts a seed may lead to."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_network
from typing import Self

from formhunter.common.urls import host_of, parse_address, registrable_domain

Address = IPv4Address | IPv6Address

_NAT64 = ip_network("64:ff9b::/96")


@lru_cache(maxsize=4096)
def is_loopback(host: str) -> bool:
    """Known from the name alone, with no look-up."""
    if address := parse_address(host):
        return _unwrapped(address).is_loopback
    return host == "localhost" or host.endswith(".localhost")


@lru_cache(maxsize=4096)
def looks_public(host: str) -> bool:
    if address := parse_address(host):
        return is_public(address)
    return registrable_domain(host) is not None and not host.endswith(".home.arpa")


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    if isinstance(address, IPv6Address) and (address.is_site_local or address.is_reserved):
        return False
    return address.is_global and not address.is_multicast


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


@dataclass(frozen=True, slots=True)
class AllowedHosts:
    """Where requests made for one site may go."""

    private_hosts: frozenset[str] = frozenset()
    """Hosts that the user named, which may therefore have any address."""
    loopback_only: bool = False

    @classmethod
    def of_seeds(
        cls, hosts: Iterable[str], *, loopback_only: bool = False, trusted: Iterable[str] = ()
    ) -> Self:
        # A public name is not trusted for being a seed: its owner decides where it points.
        trusted = {host.lower() for host in trusted}
        private = (host for host in hosts if host in trusted or not looks_public(host))
        return cls(frozenset(private), loopback_only)

    @classmethod
    def of_urls(cls, urls: Iterable[str], *, trusted: Iterable[str]) -> Self:
        """For work on these pages alone, which stays on loopback if they all are."""
        hosts = [host_of(url) for url in urls]
        return cls.of_seeds(hosts, loopback_only=all(map(is_loopback, hosts)), trusted=trusted)

    def allows_name(self, host: str) -> bool:
        if self.loopback_only:
            return is_loopback(host)
        return host in self.private_hosts or looks_public(host)

    def allows_address(self, host: str, address: Address) -> bool:
        if self.loopback_only:
            return _unwrapped(address).is_loopback
        return host in self.private_hosts or is_public(address)
