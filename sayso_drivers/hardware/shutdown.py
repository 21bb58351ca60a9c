"""How the hardware node ends without dropping anything: hold, stow, and only then let go."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from sayso_core.primitives.base import Primitive
from sayso_drivers.hardware.device import Powered
from sayso_drivers.host import Host, Job
from sayso_drivers.servers import DriverServers

SAME_PRESS_S = 1.0
"""Interrupts this close count as one: `ros2 launch` may repeat the terminal's, and an alarmed person presses twice."""


@dataclass(frozen=True)
class Stow(Primitive):
    """Names the job of stowing. It is no action: only the person at the terminal can ask for it."""


class Shutdown:
    """An interrupt stops whatever moves. If nothing was moving since the last one, it starts the stowing."""

    def __init__(self, hosts: Mapping[str, Host], servers: DriverServers, tell: Callable[[str], object]) -> None:
        self._hosts, self._servers, self._tell = hosts, servers, tell
        self._ending = False
        self._stowing: dict[str, Job] = {}
        self._stop_count, self._held_at = 0, 0.0

    def interrupt(self) -> None:
        if self._stowing or not self._ending:
            self._hold()
        elif time.monotonic() - self._held_at > SAME_PRESS_S:
            self._stow()

    def terminate(self) -> None:
        if not self._stowing:
            self._hold()
            self._stow()

    def finished(self) -> bool:
        """Call this every period."""
        failure = next((job.failure for job in self._stowing.values() if job.failure), None)
        if failure:
            self._tell(f"Parking failed: {failure}. To let go anyway, support the robot and kill this process.")
        if failure or (self._stowing and self._servers.stop.count > self._stop_count):
            self._hold()
        if self._stowing and all(job.ended for job in self._stowing.values()):
            self._stowing = {}
        return self._ending and not self._unstowed() and not any(host.busy for host in self._hosts.values())

    def let_go(self) -> None:
        """After a crash of the node, a robot that isn't stowed is left to its maker's library, which holds it."""
        for host in self._hosts.values():
            host.driver.halt("")
            if isinstance(host.driver, Powered) and host.driver.stowed:
                host.driver.close()

    def _hold(self) -> None:
        if not self._ending:
            self._ending = True
            self._servers.stop.stop()
            self._servers.serve({})
        for name, job in self._stowing.items():
            self._hosts[name].cancel(job, "stopped")
        self._stowing, self._held_at = {}, time.monotonic()
        if self._unstowed():
            self._tell("Stopped, and holding. Press Ctrl-C again to set down any load, park and let go.")

    def _stow(self) -> None:
        self._stop_count = self._servers.stop.count
        for name, driver in self._unstowed().items():
            self._tell(f"Parking {name}. Ctrl-C stops it.")
            self._stowing[name] = Job(Stow(), driver.stow())
            self._hosts[name].jobs.append(self._stowing[name])

    def _unstowed(self) -> dict[str, Powered]:
        drivers = {name: host.driver for name, host in self._hosts.items()}
        return {name: each for name, each in drivers.items() if isinstance(each, Powered) and not each.stowed}
