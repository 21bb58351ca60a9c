from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String

from sayso_ros.loop import until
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
