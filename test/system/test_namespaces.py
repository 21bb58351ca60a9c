from sayso_ros.topics import STOP_COUNT
from sayso_tools.client import Client
from sayso_tools.launcher import Launcher
from sayso_tools.network import joined
from sayso_tools.session import QUIET_AND_FAST, SILENT, START_S

SETTINGS = {**QUIET_AND_FAST, "model": "none"}
ROS_OWN = {"/rosout", "/parameter_events"}


def test_two_systems_on_one_domain_hear_neither_each_others_commands_nor_stops():
    with (
        joined("private"),
        Launcher(SILENT, SETTINGS, network="loopback", namespace="a") as first,
        Launcher(SILENT, SETTINGS, network="loopback", namespace="lab/b") as second,
        Client("a", patience=START_S, check=first.check) as a,
        Client("lab/b", patience=START_S, check=second.check) as b,
    ):
        before, stops = b.world, []
        b.follow(STOP_COUNT, stops.append)
        assert a.stop()
        assert a.say("put the red cube on the plate").outcome == "done"
        assert a.truth().world.objects["red_cube"].at == "plate"
        assert b.truth().world.objects["red_cube"].at == before.objects["red_cube"].at == "floor"
        assert not stops
        names = {name for name, _ in a.node.get_topic_names_and_types() + a.node.get_service_names_and_types()}
        assert {name for name in names if not name.startswith(("/a/", "/lab/b/"))} == ROS_OWN
        assert "/lab/b/world" in names
