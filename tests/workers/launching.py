import os
import socket
import subprocess
import sys

import psutil


def torchrun(*arguments, cwd=None):
    """What two processes on loopback print."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    loopback = next(
        name
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.address == "127.0.0.1"
    )
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--master-addr=127.0.0.1", f"--master-port={port}", "--local-addr=127.0.0.1", *arguments]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": loopback}
    environment["RES_OPTIONS"] = "attempts:0"  # or PyTorch asks DNS for the name of the loopback address
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, env=environment, timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout
