import asyncio
import time
from types import SimpleNamespace

from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String

from sayso_ros import link_node, stop
from sayso_ros.loop import open_node, until
from sayso_ros.topics import BEATS, STOP_COUNT
from sayso_tools.client import Client
from sayso_tools.launcher import Launcher
from sayso_tools.network import joined


def test_a_computer_that_falls_silent_stops_the_robots():
    with (
        joined("private"),
        Launcher([], {"link_timeout": 0.2}, network="system") as robot,
        Client(check=robot.check) as laptop,
    ):
        stops = []
        laptop.follow(STOP_COUNT, stops.append)
        beats = laptop.node.create_publisher(String, BEATS.name, qos_profile_sensor_data)
        assert laptop.call(until(beats.get_subscription_count, 60))
        assert not laptop.call(until(lambda: stops, 0.5))
        for _ in range(60):
            beats.publish(String(data="laptop"))
            if laptop.call(until(lambda: stops, 1.0)):
                break
        assert laptop.call(until(lambda: len(set(stops)) > 3, 60)), "plans made after the loss must be void too"
        assert laptop.call(until(lambda: "Lost contact with laptop" in robot.log("link"), 60))


def test_a_stop_from_a_computer_whose_clock_is_behind_overtakes_a_command_just_sent_from_another(monkeypatch):
    slow_clock = SimpleNamespace(time_ns=lambda: time.time_ns() - 600 * 10**9, monotonic=time.monotonic)
    monkeypatch.setattr(link_node, "time", slow_clock)
    monkeypatch.setattr(stop, "time", slow_clock)

    async def main():
        async with open_node("laptop", "", ["--ros-args", "-p", "link_timeout:=100.0"]) as node:
            link, voice = asyncio.create_task(link_node.serve(node)), stop.StopState(node)
            sent_at = time.time_ns() // 1_000_000
            assert voice.now < sent_at
            beats = node.create_publisher(String, BEATS.name, qos_profile_sensor_data)
            node.create_timer(link_node.BEAT_S, lambda: beats.publish(String(data="robot")))
            await until(lambda: voice.now >= sent_at, 30)
            voice.stop()
            link.cancel()
            assert voice.count > sent_at

    with joined("private"):
        asyncio.run(main())
