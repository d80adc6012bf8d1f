"""Timing of whole processes, and the inputs and checks that the suites share."""

import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SKYBEAM = ROOT / "bin" / "skybeam"

Command = Sequence[object]


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.peak_mib:.0f} MiB"


def measure(command: Command) -> Timing:
    """Run a command once. It must succeed."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=log, stderr=log, cwd=ROOT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{command} failed: {log.read().decode(errors='replace')[-2000:]}")
    # A child's peak starts from its parent's, so the suites keep large data out of this process.
    return Timing(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def python(module: str, *args: object) -> Command:
    """The command that runs one of the benchmark's own modules."""
    return [sys.executable, "-m", f"bench.{module}", *args]


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds * 1e3:,.0f} ms"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names: str) -> None:
    row(*names)
    row(*["---"] * len(names))


def describe_machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    models = [line.split(":")[1].strip() for line in lines if "model name" in line]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return f"{models[0] if models else platform.processor()}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}"


@dataclass(frozen=True)
class Bench:
    """The settings of one suite's run, and its scratch folder."""

    work: Path
    scale: float
    repeats: int
    seed: int
    only: str

    def wants(self, workload: str) -> bool:
        return self.only in workload

    def sky(self, rows_a: float, rows_b: float, *flags: object, extension: str = "parquet") -> tuple[Path, Path]:
        """Two catalogues from `skybeam synth`, made once."""
        rows = [max(int(n * self.scale), 1) for n in (rows_a, rows_b)]
        folder = self.work / "-".join(map(str, ["sky", *rows, *flags]))
        a, b = folder / f"a.{extension}", folder / f"b.{extension}"
        if not b.exists():
            measure([SKYBEAM, "synth", folder, "--rows1", rows[0], "--rows2", rows[1], "--seed", self.seed,
                     "--format", extension, *flags])
        return a, b

    def gaia(self) -> Path:
        """The folder of bench.gaia, for a list of 1e5 rows and a survey of 1e6, made once."""
        folder = self.work / "gaia"
        if not folder.exists():
            measure(python("gaia", *self.sky(1e5, 1e6), folder))
        return folder

    def race(self, commands: Mapping[str, tuple[Command, Path]]) -> dict[str, Timing]:
        """Run the commands in turn, several times over, each with the path that it writes.

        A command that has had ten seconds in all is not repeated. The last outputs are left for checking.
        """
        runs: dict[str, list[Timing]] = {name: [] for name in commands}
        for _ in range(self.repeats):
            for name, (command, output) in commands.items():
                if sum(run.seconds for run in runs[name]) < 10:
                    remove(output)
                    os.sync()  # so that no command waits for the writes of the one before
                    runs[name].append(measure(command))
        return {
            name: Timing(statistics.median(run.seconds for run in all_runs), max(run.peak_mib for run in all_runs))
            for name, all_runs in runs.items()
        }


def check_same_pairs(*outputs: Path, columns: str = "id_1, id_2") -> None:
    """Fail unless the Parquet or CSV outputs hold the same rows of these columns."""
    measure(python("tools", "same", columns, *outputs))
