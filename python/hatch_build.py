"""Builds the Go program into the wheel, as a command that pip puts on the path.

GOOS and GOARCH pick another platform, and SKYBEAM_VERSION is what `skybeam --version` then says.
"""

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The program is static, so on Linux it needs no particular C library. Go itself needs macOS 12.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}
RELEASE = "github.com/skybeam-project/skybeam/internal/engine.release"


class GoBuild(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise SystemExit("Building Skybeam needs Go 1.26 on the path. Install Go, or install a wheel that `make wheel` made.")
        self.scratch = tempfile.TemporaryDirectory()
        # An editable install runs the package from the clone, where it looks for the program in bin.
        folder = Path(self.root, "bin") if version == "editable" else Path(self.scratch.name)
        linking = f"-s -w -X {RELEASE}={os.environ.get('SKYBEAM_VERSION', '')}"
        self.go("build", "-tags", "disable_grpc_modules", "-trimpath", "-ldflags", linking, "-o", f"{folder}/", "./cmd/skybeam")

        target = json.loads(self.go("env", "-json", "GOOS", "GOARCH", "GOEXE"))
        native = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        name = "skybeam" + target["GOEXE"]
        build_data["shared_scripts"][str(folder / name)] = name
        build_data["tag"] = "py3-none-" + PLATFORMS.get(f"{target['GOOS']}/{target['GOARCH']}", native)
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()

    def go(self, *words: str) -> bytes:
        return subprocess.check_output(["go", *words], cwd=self.root, env={**os.environ, "CGO_ENABLED": "0"})
