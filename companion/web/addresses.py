"""Where phones on the home network can reach this computer."""

import ipaddress
import socket

import ifaddr


def home_address() -> str:
    """From the network interfaces alone: nothing is sent."""
    addresses = [
        ipaddress.ip_address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)
    ]
    usable = [address for address in addresses if not (address.is_loopback or address.is_link_local)]
    # Home routers mostly hand out 192.168; container bridges mostly 172.
    usable.sort(key=lambda address: (not str(address).startswith("192.168."), str(address).startswith("172.")))
    return str(usable[0]) if usable else f"{socket.gethostname()}.local"


def pairing_url(port: int, key: str) -> str:
    return f"http://{home_address()}:{port}/pair?key={key}"
