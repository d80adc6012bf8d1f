"""A DaCHS server with a PostgreSQL of its own, in a temporary folder and on loopback."""

import contextlib
import grp
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)

SETTINGS = """\
[general]
rootDir: {root}/gavo
group: {group}
sendmail:
[web]
bindAddress: 127.0.0.1
serverPort: {port}
serverURL: http://127.0.0.1:{port}
[async]
defaultMAXREC: {most_rows}
hardMAXREC: {most_rows}
"""


def is_installed() -> bool:
    return POSTGRES is not None and shutil.which("dachs") is not None


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def serving(descriptor: str, rows: Path, most_rows: int) -> Iterator[str]:
    """Imports the resource descriptor of the schema `sky`, which reads rows.csv, and gives the address of the TAP service."""
    assert POSTGRES is not None
    user = pwd.getpwnam("postgres") if os.getuid() == 0 else pwd.getpwuid(os.getuid())  # PostgreSQL refuses to run as root
    with contextlib.ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dachs-")))
        log = stack.enter_context(open(root / "log", "w"))
        os.chown(root, user.pw_uid, user.pw_gid)
        port, database_port = free_port(), free_port()
        group = grp.getgrgid(user.pw_gid).gr_name
        (root / "gavo.rc").write_text(SETTINGS.format(root=root, group=group, port=port, most_rows=most_rows))
        env = {"PATH": f"{POSTGRES}:/usr/bin:/bin", "HOME": str(root), "GAVOSETTINGS": str(root / "gavo.rc"), "LANG": "C.UTF-8"}
        options: dict[str, Any] = dict(env=env, cwd=root, user=user.pw_uid, group=user.pw_gid, stdout=log, stderr=log)

        def run(*command: object) -> None:
            done = subprocess.run(list(map(str, command)), **options)
            assert done.returncode == 0, (root / "log").read_text()[-4000:]

        run("initdb", "--auth=trust", "--no-sync", "--encoding=UTF8", "db")
        server = f"-h 127.0.0.1 -p {database_port} -k {root} -c fsync=off -c jit=off"
        run("pg_ctl", "-D", "db", "-o", server, "--wait", "start")
        stack.callback(run, "pg_ctl", "-D", "db", "-m", "immediate", "stop")
        run("createdb", "-h", "127.0.0.1", "-p", database_port, "gavo")
        run("dachs", "init", "--dsn", f"host=127.0.0.1 port={database_port} dbname=gavo")
        inputs = root / "gavo/inputs/sky"
        inputs.mkdir()
        (inputs / "q.rd").write_text(descriptor)
        shutil.copyfile(rows, inputs / "rows.csv")
        run("dachs", "import", "sky/q")

        dachs = stack.enter_context(subprocess.Popen(["dachs", "serve", "debug"], **options))
        stack.callback(dachs.kill)
        address = f"http://127.0.0.1:{port}/tap"
        for _ in range(600):
            with contextlib.suppress(OSError), urllib.request.urlopen(address + "/availability"):
                break
            assert dachs.poll() is None, (root / "log").read_text()[-4000:]
            time.sleep(0.2)
        yield address
