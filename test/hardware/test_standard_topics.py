"""What comes in from a lab's tracker, and what goes out to RViz."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, TransformStamped
from sensor_msgs.msg import JointState
from stand_ins import eventually, on_loop
from std_msgs.msg import String
from transforms3d.affines import compose
from transforms3d.axangles import axangle2mat
from transforms3d.euler import euler2mat
from visualization_msgs.msg import MarkerArray

from sayso_core.observation import Observation
from sayso_core.wire import from_json
from sayso_ros import topics
from sayso_ros.tf import STATIC_TF_QOS, tf_message, to_transform

SCENE = {
    "robots": {"arms": {"kind": "yam_pair", "at": [0.1, 0.2], "yaw": 30}},
    "objects": {
        "plate": {"kind": "plate", "at": [0.5, 0.3]},
        "cube": {"kind": "cube", "at": [0.5, 0.6]},
        "door": {"kind": "door", "size": [0.05, 1, 2], "at": [3, 0], "fixed": True, "state": "closed"},
    },
}


def transform(parent, child, x=0.0, y=0.0, z=0.0, yaw=0.0):
    made = TransformStamped(child_frame_id=child)
    made.header.frame_id = parent
    made.transform.translation.x, made.transform.translation.y, made.transform.translation.z = x, y, z
    made.transform.rotation.z, made.transform.rotation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return made


def test_tracked_poses_become_observations_and_bad_ones_do_not(peers, lab):
    with lab(SCENE, ["tracker"]) as (client, _):
        seen = {}
        client.follow(
            topics.OBSERVATIONS, lambda text: seen.update({t.name: t for t in from_json(Observation, text).objects})
        )
        static, moving, poses = on_loop(
            client,
            lambda node: (
                node.create_publisher(tf_message(), "tf_static", STATIC_TF_QOS),
                node.create_publisher(tf_message(), "tf", 10),
                node.create_publisher(PoseStamped, "tracker/plate", 10),
            ),
        )
        static.publish(tf_message()(transforms=[transform("world", "camera", x=0.5, z=1.0, yaw=math.pi / 2)]))
        sightings = [transform("camera", "cube", x=0.3, z=-0.974), transform("world", "door", x=3.0, z=1.0, yaw=1.5)]
        stray, broken = PoseStamped(), PoseStamped()
        stray.header.frame_id, broken.pose.position.x = "elsewhere", math.nan

        def publish():
            moving.publish(tf_message()(transforms=sightings))
            poses.publish(stray)
            poses.publish(broken)

        eventually(lambda: publish() or {"cube", "door"} <= set(seen))
        assert seen["cube"].position == pytest.approx((0.5, 0.3, 0.026))
        assert (seen["cube"].at, seen["door"].state, seen["door"].yaw) == ("plate", "open", 0)
        assert "plate" not in seen
        eventually(lambda: poses.publish(PoseStamped()) or "plate" in seen)


def link_by_urdf(urdf, joints, link):
    """A link's pose in the root link, as robot_state_publisher would work it out."""
    joint = next((each for each in urdf.iter("joint") if each.find("child").get("link") == link), None)
    if joint is None:
        return np.eye(4)

    def numbers(tag, name):
        return [float(word) for word in joint.find(tag).get(name).split()]

    turn = euler2mat(*numbers("origin", "rpy"))
    if joint.get("type") == "revolute":
        turn = turn @ axangle2mat(numbers("axis", "xyz"), joints[joint.get("name")])
    return link_by_urdf(urdf, joints, joint.find("parent").get("link")) @ compose(
        numbers("origin", "xyz"), turn, [1] * 3
    )


def test_tf_the_urdf_and_the_joint_states_all_put_the_hand_where_it_is(peers, lab):
    with lab(SCENE, ["simulator", "world", "action_executor", "display"]) as (client, launcher):
        got = {}
        wanted = {
            "tf": tf_message(),
            "joint_states": JointState,
            "markers": MarkerArray,
            "diagnostics": DiagnosticArray,
        }
        for name, kind in wanted.items():
            topic = topics.Topic(name, kind, "")
            on_loop(client, topic.subscribe, lambda message, name=name: got.update({name: message}))
        client.follow(topics.Topic("arms/robot_description", String, "", 1, latched=True), lambda t: got.update(urdf=t))
        eventually(lambda: len(got) == 5)

        links = {each.child_frame_id: each for each in got["tf"].transforms}

        def link_by_tf(link):
            if link == "world":
                return np.eye(4)
            step = links[link].transform
            return link_by_tf(links[link].header.frame_id) @ to_transform(step.translation, step.rotation)

        hand = link_by_tf("arms/right/hand")
        assert hand[:3, 3] == pytest.approx(client.world.robots["arms"].arms["right"].position, abs=0.002)
        joints = dict(zip(got["joint_states"].name, got["joint_states"].position, strict=True))
        by_urdf = link_by_urdf(ElementTree.fromstring(got["urdf"]), joints, "arms/right/hand")
        assert link_by_tf("arms/footprint") @ by_urdf == pytest.approx(hand, abs=0.002)
        assert {marker.ns for marker in got["markers"].markers} >= set(SCENE["objects"])

        eventually(lambda: {status.message for status in got["diagnostics"].status} == {"OK"})
        launcher.kill("simulator")
        eventually(lambda: "its driver is silent" in [status.message for status in got["diagnostics"].status])
