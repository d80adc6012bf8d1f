"""Runs service_clients.py where nothing but loopback can be reached, since the clients know the addresses of public services."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"',
    "sh",
]


def test_clients_in_a_network_namespace():
    if not os.environ.get("CI") and (sys.platform != "linux" or subprocess.run([*ISOLATED, "true"]).returncode):
        pytest.skip("no network namespace can be made")
    tests = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", Path(__file__).with_name("service_clients.py")]
    done = subprocess.run([*ISOLATED, *tests], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
