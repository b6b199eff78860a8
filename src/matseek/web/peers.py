"""Whether the other end of a connection belongs to this account. What cannot be shown to, does not."""

import os
import socket
import sys
from collections import deque
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path

Endpoint = tuple[IPv4Address | IPv6Address, int]

_ESTABLISHED = "01"
_recent_clients: deque[int] = deque(maxlen=1)  # a browser opens all its connections from one process


def is_own(connection: socket.socket) -> bool:
    try:
        near, far = _endpoint(*connection.getsockname()[:2]), _endpoint(*connection.getpeername()[:2])
        ask = _ask_socket_table if sys.platform == "linux" else _ask_processes
        # Asked again: had the client hung up meanwhile, the answer might be of its port's next user.
        return far[0].is_loopback and ask(near, far) and bool(connection.getpeername())
    except OSError:
        return False


def _endpoint(host: str | bytes, port: int) -> Endpoint:
    address = ip_address(host)
    return getattr(address, "ipv4_mapped", None) or address, port


def _ask_socket_table(near: Endpoint, far: Endpoint) -> bool:
    """Linux lists every socket's owner, even where a sandboxed browser hides its open files."""
    port = f":{far[1]:04X} "
    for table in ("tcp", "tcp6"):
        with Path("/proc/net", table).open() as rows:
            for row in (row.split() for row in rows if port in row):
                _, local, remote, state, _, _, _, owner, _, inode, *_ = row
                # A socket that its owner has closed has no inode, and may be listed as root's.
                if (_listed(local), _listed(remote), state) == (far, near, _ESTABLISHED) and int(inode):
                    return int(owner) in (0, os.geteuid())
    return False


def _listed(text: str) -> Endpoint:
    """The table has an address as 32-bit words in the machine's byte order."""
    host, port = text.split(":")
    words = (int(host[start : start + 8], 16) for start in range(0, len(host), 8))
    return _endpoint(b"".join(word.to_bytes(4, sys.byteorder) for word in words), int(port, 16))


def _ask_processes(near: Endpoint, far: Endpoint) -> bool:
    """Process by process, since macOS gives the list of all connections only to root."""
    import psutil

    account = psutil.Process().username()
    for pid in (*_recent_clients, *reversed(psutil.pids())):
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.username() == account and any(
                (_endpoint(*each.laddr), _endpoint(*each.raddr)) == (far, near)
                for each in process.net_connections("tcp")
                if each.status == psutil.CONN_ESTABLISHED
            ):
                _recent_clients.append(pid)
                return True
    return False
