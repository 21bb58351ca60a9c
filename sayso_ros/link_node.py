"""The link node: one runs on each computer, and stops the robots when another falls silent.

A person's stop may have to cross the network, so a robot mustn't go on moving once part of that network is gone.
It also tells the nodes of a clock that is ahead, so that their stops count there too.
"""

import asyncio
import time
import uuid
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String

from sayso_ros.loop import run_node
from sayso_ros.parameters import declare
from sayso_ros.stop import StopState
from sayso_ros.topics import AHEAD, BEATS, PERISH_S
from sayso_ros.world_feed import STALE_AFTER_S

BEAT_S = 0.04
SKEW_S = 0.25
"""Clocks that differ by more than this get a warning: commands may be dropped, and steps judged too early."""
VOID_S = STALE_AFTER_S + PERISH_S
"""For this long after a loss, the other side may still make a plan, and the network deliver it. It is kept void."""


@dataclass(frozen=True)
class Parameters:
    link_timeout: Annotated[float, Field(gt=2 * BEAT_S)] = 0.2
    """Seconds of silence from another computer after which the robots are stopped."""


async def serve(node: Node) -> None:
    timeout, stop, own = declare(node, Parameters).link_timeout, StopState(node), node.get_name()
    silence: dict[str, float] = {}
    tell_ahead = AHEAD.writer(node)

    def hear(beat: String, info: Any) -> None:
        if beat.data == own:
            return
        silence[beat.data] = 0.0
        lead = (info["source_timestamp"] - time.time_ns()) / 1e9
        if lead > BEAT_S:
            tell_ahead(info["source_timestamp"] // 1_000_000)
        if lead > SKEW_S:
            warning = f"This computer's clock is {lead:.1f} s behind that of {beat.data}; set both by NTP or chrony."
            node.get_logger().warning(warning, throttle_duration_sec=30)

    beats = node.create_publisher(String, BEATS.name, qos_profile_sensor_data)
    node.create_subscription(String, BEATS.name, hear, qos_profile_sensor_data)
    while True:
        began = time.monotonic()
        beats.publish(String(data=own))
        await asyncio.sleep(BEAT_S)
        elapsed = min(time.monotonic() - began, 2 * BEAT_S)  # Any more was this process's own stall.
        for peer in list(silence):
            silence[peer] += elapsed
            if silence[peer] > timeout:
                stop.stop()
                if silence[peer] - elapsed <= timeout:
                    node.get_logger().warning(f"Lost contact with {peer}, so the robots were stopped.")
            if silence[peer] > timeout + VOID_S:
                del silence[peer]


def main() -> None:
    run_node(f"link_{uuid.uuid4().hex[:8]}", serve)
