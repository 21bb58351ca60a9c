"""Starts the system's nodes as child processes, where `ros2 launch` is absent or a run must be private."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import yaml

from sayso_core.errors import BadInput, SaysoError
from sayso_tools import ros_names
from sayso_tools.network import Network, joined
from sayso_tools.system import NodeSpec, describe

LOG_LINES_SHOWN = 12
BAD_INPUT_STATUS = 2
"""A node that ends with this has refused a parameter or a file, and its last line says why."""
GRACE_S = 5.0
"""How long a node may take to end after an interrupt."""
START = (
    "import gc, importlib, signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL); gc.disable();"
    "node = importlib.import_module(sys.argv.pop(1)); gc.enable(); sys.exit(node.main())"
)
"""Imports make no garbage, and an interrupt during them needs no traceback."""


class NodeDied(SaysoError):
    """A node ended by itself. The message has the end of its log."""

    def __init__(self, node: str, status: int, log: str) -> None:
        ending = "\n".join(log.strip().splitlines()[-LOG_LINES_SHOWN:])
        super().__init__(f"The {node} node ended with status {status}" + (f":\n{ending}" if ending else "."))
        self.node, self.status = node, status


class Launcher:
    """Runs nodes for the length of a `with` block, within which `rclpy.init()` joins their network.

    `nodes`, `settings` and `params_file` are as for `describe`. Each node's output goes to <log_dir>/<node>.log (a
    temporary folder by default), or with `echo` its warnings go to standard error. Entering doesn't wait for the
    nodes to be ready.
    """

    def __init__(
        self,
        nodes: Iterable[str] | None = None,
        settings: Mapping[str, Any] | None = None,
        *,
        network: Network = "private",
        namespace: str = "",
        params_file: Path | None = None,
        log_dir: Path | None = None,
        echo: bool = False,
    ) -> None:
        self.specs = {spec.name: spec for spec in describe(nodes, settings, params_file, network)}
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._network, self._log_dir, self._echo = network, log_dir, echo
        self._namespace = ros_names.namespace(namespace)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(joined(self._network))
            self._environment = dict(os.environ)
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sayso-")))
            # The kernel ends a child when the *thread* that started it ends, so one thread starts them all.
            self._starter = stack.enter_context(ThreadPoolExecutor(1))
            stack.callback(self.stop)
            for name in self.specs:
                self.start(name)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def start(self, name: str) -> None:
        """Start a node, or restart it."""
        if name in self.processes:
            self.kill(name)
        self.processes[name] = self._starter.submit(self._spawn, self.specs[name]).result()

    def kill(self, name: str) -> None:
        """End a node as a crash would, along with its own children. `check` won't complain of it."""
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def freeze(self, name: str) -> None:
        self.processes[name].send_signal(signal.SIGSTOP)

    def thaw(self, name: str) -> None:
        self.processes[name].send_signal(signal.SIGCONT)

    def check(self) -> None:
        """Raises NodeDied if an essential node has ended. It is cheap: call it in every wait."""
        for name, process in list(self.processes.items()):
            if self.specs[name].essential and process.poll() is not None:
                if process.returncode == BAD_INPUT_STATUS and (said := self.log(name).strip()):
                    raise BadInput(said.splitlines()[-1])
                if process.returncode == BAD_INPUT_STATUS and self._echo:
                    raise BadInput(f"the {name} node refused its input, as it says above")
                raise NodeDied(name, process.returncode, self.log(name))

    def log(self, name: str) -> str:
        """All that a node has written so far."""
        path = self._log_path(name)
        return path.read_text(errors="replace") if path.exists() else ""

    def stop(self) -> None:
        """Interrupt every node, and kill any that outlasts its grace. One that has to park is waited for."""
        try:
            for name, process in self.processes.items():
                process.send_signal(signal.SIGINT)
                self.thaw(name)
            for process in [process for name, process in self.processes.items() if self.specs[name].parks]:
                _pass_on_interrupts(process)
            for process in self.processes.values():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(GRACE_S)
        finally:
            for name in list(self.processes):
                self.kill(name)

    def _log_path(self, name: str) -> Path:
        return (self._log_dir or self._folder) / f"{name}.log"

    def _spawn(self, spec: NodeSpec) -> subprocess.Popen[bytes]:
        """In a process group of its own, so that Ctrl-C reaches only the launcher, which can stop the robot first.

        Not in a session of its own: Linux shares processors out by session, and niceness counts only within one.
        """
        parameters = self._folder / f"{spec.name}.yaml"
        parameters.write_text(yaml.safe_dump({"/**": {"ros__parameters": dict(spec.parameters)}}))
        command = ["setpriv", "--pdeathsig", "TERM" if spec.parks else "KILL", *spec.prefix]
        command += [sys.executable, "-P", "-c", START, spec.module]
        command += ["--ros-args", "--disable-external-lib-logs", "-r", f"__ns:=/{self._namespace}"]
        command += ["--params-file", str(parameters)] if spec.parameters else []
        command += [word for rule in spec.remappings for word in ("-r", ":=".join(rule))]
        command += ["--log-level", "warn"] if self._echo else []
        self._log_path(spec.name).parent.mkdir(parents=True, exist_ok=True)
        with self._log_path(spec.name).open("ab") as log:
            output = sys.stderr if self._echo else log
            return subprocess.Popen(
                command,
                env={**self._environment, **spec.environment},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=0,
            )


def _pass_on_interrupts(process: subprocess.Popen[bytes]) -> None:
    while process.poll() is None:
        try:
            process.wait()
        except KeyboardInterrupt:
            process.send_signal(signal.SIGINT)
