"""The demo's nodes, each a process of its own as under `ros2 launch`."""

import json
import subprocess
import sys
from pathlib import Path

from lab_common.errors import InputError


class Processes:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._running: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, module: str, parameters: dict[str, object]) -> None:
        file = self._folder / f"{module}.yaml"
        file.write_text(json.dumps({"/**": {"ros__parameters": parameters}}, default=str))
        command = [sys.executable, "-m", module, "--ros-args", "--params-file", str(file)]
        with self._log(module).open("w") as log:
            self._running[module] = subprocess.Popen(command, stdout=log, stderr=subprocess.STDOUT)

    def check(self) -> None:
        """Fail with a node's last words if it has ended."""
        for module, process in self._running.items():
            if process.poll() is not None:
                lines = self._log(module).read_text().splitlines() or [f"status {process.returncode}"]
                raise InputError(f"{module} ended: {lines[-1].removeprefix('error: ')}")

    def stop(self, *modules: str) -> None:
        processes = [self._running.pop(module) for module in modules]
        for process in processes:
            process.terminate()
        for process in processes:
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def close(self) -> None:
        self.stop(*self._running)

    def _log(self, module: str) -> Path:
        return self._folder / f"{module}.log"
