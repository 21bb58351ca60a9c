"""One suite, on the MuJoCo bodies and on the hardware bodies."""

from importlib.util import find_spec

from stand_ins import Base, Go2, on_loop

from sayso_core.plan import Step
from sayso_core.scene import build_scene
from sayso_tools.conformance import Conformance

ROBOTS = {
    "arms": {"kind": "yam_pair", "at": [0, 0]},
    "dog": {"kind": "quadruped", "at": [0, 3]},
    "cart": {"kind": "carrier", "at": [0, -3]},
}
PROMISES = 7


def findings(client, robots, dog_goes_m):
    steps = {
        "arms": Step("move_to", {"targets": {"left_x": 0.4, "left_y": -0.2, "left_z": 0.08}}, robot="arms"),
        "dog": Step("navigate_to_pose", {"x": dog_goes_m, "y": 3, "yaw_degrees": 0}, robot="dog"),
        "cart": Step("navigate_to_pose", {"x": 3, "y": -3, "yaw_degrees": 0}, robot="cart"),
    }

    async def judge():
        scene = build_scene({"robots": robots})
        suite = Conformance(client.node, scene, [steps[name] for name in robots], patience=60, brake_s=30)
        return [finding.broken async for finding in suite.findings()]

    return client.call(judge())


def test_the_simulated_bodies_conform(lab):
    with lab({"robots": ROBOTS}, ["simulator"]) as (client, _):
        assert findings(client, ROBOTS, 4.0) == [""] * PROMISES


def test_the_go2_the_base_and_where_i2rt_is_installed_the_yam_conform(peers, configure, lab):
    configure(yam={"simulate": True, "speed_scale": 1.0, "fold_speed": 3.0}, velocity={"state_timeout": 30})
    robots = {name: robot for name, robot in ROBOTS.items() if name != "arms" or find_spec("i2rt")}
    with lab({"robots": robots}, ["hardware"]) as (client, _):
        on_loop(client, Go2)
        on_loop(client, Base)
        assert findings(client, robots, 2.0) == [""] * PROMISES
