"""Who can reach the nodes: the DDS settings of a process and of its children."""

import os
import random
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from sayso_core.errors import SaysoError
from sayso_kinematics.resources import share_dir

Network = Literal["private", "loopback", "system"]
"""private: a domain of its own, on loopback. loopback: the user's ROS_DOMAIN_ID, on this machine alone.
system: whatever the user's ROS and DDS settings say, which by default is the whole subnet."""

PRIVATE_DOMAINS = range(1, 101)
"""Their ports all lie below Linux's ephemeral range."""
PRIVATE_PORT_BASE = 7570
"""As in config/private.xml."""
PORTS_PER_DOMAIN = 250
PROFILE_VARIABLE = f"{'FASTRTPS' if version('rclpy').startswith('7.') else 'FASTDDS'}_DEFAULT_PROFILES_FILE"
"""Jazzy, whose rclpy is 7, has the older name."""
FAST_DDS = "rmw_fastrtps_cpp"


@contextmanager
def joined(network: Network = "private") -> Iterator[None]:
    """Put `rclpy.init()` calls and child processes within the block on a network. Each private one is new."""
    with ExitStack() as stack:
        if network == "private":
            stack.enter_context(_environment(_private_settings(stack.enter_context(_claimed_domain()))))
        elif network == "loopback":
            stack.enter_context(_environment(loopback_settings()))
        yield


def loopback_settings() -> dict[str, str]:
    """Environment variables that keep the user's domain on this machine."""
    if os.environ.get(PROFILE_VARIABLE) == str(_profile("private")):
        return {}
    if not (os.environ.get("RMW_IMPLEMENTATION") or FAST_DDS).startswith("rmw_fastrtps"):
        return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
    return profile_settings(_profile("loopback"))


def _private_settings(domain: int) -> dict[str, str]:
    return {**profile_settings(_profile("private")), "ROS_DOMAIN_ID": str(domain), "ROS_SECURITY_ENABLE": "false"}


def profile_settings(profile: Path) -> dict[str, str]:
    """Environment variables under which a Fast DDS profile alone decides who is reached."""
    return {
        "RMW_IMPLEMENTATION": FAST_DDS,
        PROFILE_VARIABLE: str(profile),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_DISCOVERY_SERVER": "",
        "ROS_STATIC_PEERS": "",
    }


def _profile(name: str) -> Path:
    return share_dir() / "config" / f"{name}.xml"


@contextmanager
def _claimed_domain() -> Iterator[int]:
    """A domain is claimed by holding its multicast port, which the profile never uses. The claim dies with us."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as claim:
        for domain in random.SystemRandom().sample(PRIVATE_DOMAINS, len(PRIVATE_DOMAINS)):
            with suppress(OSError):
                claim.bind(("127.0.0.1", PRIVATE_PORT_BASE + PORTS_PER_DOMAIN * domain))
                break
        else:
            raise SaysoError(f"All {len(PRIVATE_DOMAINS)} private DDS domains are in use; let another run finish.")
        yield domain


@contextmanager
def _environment(settings: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            os.environ.pop(name, None)
        os.environ.update(before)
