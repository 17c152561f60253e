"""Where phones on the home network can reach this computer."""

import re
import socket
from ipaddress import IPv4Address

# Adapters that lead only to containers, virtual machines or a VPN, by their names and by their hardware addresses.
VIRTUAL_NAME = re.compile(
    r"docker|br-[0-9a-f]{12}|veth(?!ernet)|virbr|lx[cd]br|incusbr|mpqemubr|podman|cni|vboxnet|vmnet|vnic|tap|zt"
    r"|feth|vEthernet \((WSL|Default Switch|nat|Docker)|.*(VirtualBox|VMware|ZeroTier|VPN)",
    re.IGNORECASE,
)
VIRTUAL_HARDWARE = ("00:00:00:00:00:00", "0a:00:27", "00:50:56:c0", "00:ff")  # tunnels, VirtualBox, VMware, TAP


def home_address() -> str:
    """This computer's address on the home network, or its name if it has none. Nothing is sent to find it."""
    import psutil

    usable, states = [], psutil.net_if_stats()
    for name, entries in psutil.net_if_addrs().items():
        hardware = next((it.address.lower().replace("-", ":") for it in entries if it.family == psutil.AF_LINK), None)
        is_real = hardware and not hardware.startswith(VIRTUAL_HARDWARE) and not VIRTUAL_NAME.match(name)
        if is_real and name in states and states[name].isup:
            addresses = [IPv4Address(it.address) for it in entries if it.family == socket.AF_INET]
            usable += [str(it) for it in addresses if not (it.is_loopback or it.is_link_local)]
    # An address that ends in .1 is mostly on a network that this computer made itself. Home routers favour 192.168.
    usable.sort(key=lambda it: (it.endswith(".1"), not it.startswith("192.168."), it.startswith("172.")))
    return usable[0] if usable else f"{socket.gethostname().removesuffix('.local')}.local"


def pairing_url(port: int, key: str) -> str:
    return f"http://{home_address()}:{port}/pair?key={key}"
