import math
import random
import subprocess
import sys
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from stand_ins import eventually, on_loop
from transforms3d.euler import euler2quat
from transforms3d.quaternions import quat2mat

from sayso_core.errors import BadInput, SaysoError
from sayso_core.scene import build_scene
from sayso_perception import calibration
from sayso_ros import images
from sayso_sim.cameras import Cameras
from sayso_sim.simulation import Simulation
from sayso_tools.client import Client

pytest.importorskip("cv2")
SCENE = {"robots": {"arms": {"kind": "yam_pair", "at": [0, 0]}}}
CAMERA = "arms/top_cam"


class Sheet:
    """Lays the printed page on the table."""

    def __init__(self, centre, yaw):
        self.centre, self.yaw = centre, yaw

    def build(self, spec, _scene):
        page = calibration.marker_sheet().convert("RGB")
        kind = mujoco.mjtTexture.mjTEXTURE_2D
        spec.add_texture(name="page", type=kind, width=page.width, height=page.height, nchannel=3).data = page.tobytes()
        spec.add_material(name="page").textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "page"
        half = [millimetres / 2000 for millimetres in calibration.A4_MM]
        flat = {"type": mujoco.mjtGeom.mjGEOM_PLANE, "size": (*half, 1), "contype": 0, "conaffinity": 0}
        spec.worldbody.add_geom(material="page", pos=self.centre, quat=euler2quat(0, 0, self.yaw), **flat)


def photograph(*sheets):
    cameras = Cameras(Simulation(build_scene(SCENE), sheets))
    try:
        return cameras.take(CAMERA)
    finally:
        cameras.close()


def misplacement(frame, pose, point):
    """How far off a point would be reported by a camera that believes this pose."""
    seen = frame.view.rotation.T @ (point - frame.view.position)
    return np.linalg.norm(quat2mat(pose.rotation) @ seen + pose.position - point)


@pytest.mark.parametrize("seed", range(4))
def test_the_pose_from_a_rendered_marker_places_the_whole_workspace(seed):
    rng = random.Random(seed)
    centre, yaw = (rng.uniform(0.1, 0.3), rng.uniform(-0.1, 0.1), 0.001), rng.uniform(-math.pi, math.pi)
    frame = photograph(Sheet(centre, yaw))
    pose = calibration.locate_camera([frame], centre, yaw)
    worst = max(misplacement(frame, pose, np.array([x, y, 0.02])) for x in (0.1, 0.5) for y in (-0.35, 0.35))
    assert worst < 0.012


def test_no_marker_gives_no_pose():
    with pytest.raises(SaysoError, match="no markers"):
        calibration.locate_camera([photograph()], (0, 0, 0), 0.0)


def test_a_damaged_file_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path))
    calibration.calibrations_path().write_text("{")
    with pytest.raises(BadInput, match="damaged"):
        calibration.remember(CAMERA, calibration.CameraPose((0, 0, 0), (1, 0, 0, 0)))
    assert calibration.calibrations_path().read_text() == "{"


def test_the_command_calibrates_from_topics_and_the_tracker_then_publishes_the_pose(lab, tmp_path, monkeypatch):
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path))
    frame = replace(photograph(Sheet((0.2, 0.0, 0.001), 0.5)), stamp=12.5)
    messages = images.to_messages(frame, CAMERA)
    del messages[images.POSE]

    def stream(node):
        publishers = {part: node.create_publisher(images.PARTS[part], f"{CAMERA}/{part}", 1) for part in messages}
        node.create_timer(0.1, lambda: [publishers[part].publish(message) for part, message in messages.items()])

    with Client() as client:
        on_loop(client, stream)
        words = ["calibrate", "--camera", CAMERA, "--at", "0.2", "0", "0.001", "--yaw", str(math.degrees(0.5))]
        subprocess.run([sys.executable, "-m", "sayso_tools.cli", *words], check=True, timeout=120)
    with lab(SCENE, ["tracker"]) as (client, _):
        poses = []
        on_loop(client, stream)
        on_loop(client, lambda node: node.create_subscription(PoseStamped, f"{CAMERA}/pose", poses.append, 1))
        told = images.from_messages(messages | {images.POSE: eventually(lambda: poses)[0]})
    assert poses[0].header.stamp == messages[images.INFO].header.stamp
    assert told.view.position == pytest.approx(frame.view.position, abs=0.02)
