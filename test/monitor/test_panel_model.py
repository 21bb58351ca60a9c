import math
import random
from dataclasses import replace

import numpy as np
import pytest
from transforms3d.quaternions import rotate_vector

from sayso_core.plan import Step
from sayso_core.reports import Event, Status
from sayso_core.scene import load_scene
from sayso_core.wire import to_json
from sayso_core.world import Robot, Thing, World
from sayso_sim.simulation import Simulation
from sayso_tools.monitor.figure import parts, thing_part
from sayso_tools.monitor.panel import MAX_LINES, MAX_PLANS, Panel
from sayso_tools.monitor.preview import preview

STEPS = (
    Step("pick_up_object", {"object_name": "red_cube"}),
    Step("place_object", {"object_name": "red_cube", "target": "plate"}),
)


def after(*messages):
    panel = Panel()
    for message in messages:
        topic = {Status: "robot_action_status", Event: "planner/events", World: "world"}[type(message)]
        panel.take(topic, to_json(message), 0.0)
    return panel


def test_each_step_has_its_state_progress_and_cause():
    (plan,) = after(
        Status("p", None, "", "accepted", steps=STEPS),
        Status("p", 1, "pick_up_object", "running", 0.4),
        Status("p", 1, "pick_up_object", "failed", cause="it slipped", final=True),
    ).plans
    assert [(row.state, row.progress, row.note) for row in plan.rows.values()] == [
        ("failed", 0.4, "it slipped"),
        ("waiting", 0.0, ""),
    ]
    assert plan.verdict == "failed"


def test_a_refused_plan_says_why_and_does_not_hide_one_that_is_running():
    refusal = Status("q", None, "", "refused", cause="not JSON", final=True)
    assert after(refusal).plans[0].verdict == "refused: not JSON"
    assert [plan.id for plan in after(Status("p", None, "", "accepted", steps=STEPS), refusal).plans] == ["p"]


def test_a_fault_or_silence_shows_in_a_robots_health():
    panel = after(World({"dog": Robot("dog", "quadruped", (0, 0, 0), fault="it has fallen")}))
    assert [(each.text, each.tone) for each in panel.health()] == [("it has fallen", "bad")]
    assert panel.health(stale=True)[0].text == "no news from it"


def test_no_traffic_breaks_the_panel_or_makes_it_grow():
    rng, panel = random.Random(0), Panel()
    for count in range(8000):
        data = {key: rng.choice([None, 1, "x", [], {}]) for key in ("state", "tokens", "seconds", "cause")}
        event = Event("c", rng.choice(["heard", "step", "model", "outcome"]), "x", data)
        status = Status(
            str(count // 9), rng.choice([None, -1, 1, 99]), "x", rng.choice(["accepted", "running", "done"])
        )
        text = rng.choice([to_json(event), to_json(status), "", "[]", '{"robots": 3}'])
        panel.take(rng.choice(["world", "planner/events", "robot_action_status"]), text, 0.0)
        panel.health()
    assert len(panel.lines) == MAX_LINES
    assert len(panel.plans) <= MAX_PLANS


@pytest.mark.parametrize("scene", ["lab", "home"])
def test_robots_are_drawn_where_the_simulator_has_them(scene):
    world = load_scene(scene)
    simulation = Simulation(replace(world, robots={n: replace(r, yaw=0.7) for n, r in world.robots.items()}))
    drawn = [part.pose[:3] for name, part in parts(simulation.world()).items() if name.startswith("robot:")]
    model = simulation.model
    links = [body for body in range(1, model.nbody) if "/" in model.body(body).name and model.body_geomnum[body]]
    assert len(links) > 10
    for body in links:
        assert np.linalg.norm(np.array(drawn) - simulation.data.xpos[body], axis=1).min() < 0.002


def test_a_toppled_bottle_is_drawn_lying_along_its_length():
    part = thing_part(Thing("it", "thing", (0, 0, 0.03), (0.06, 0.2, 0.06), shape="cylinder", toppled=True))
    assert part.solids[0].size[:2] == (0.03, 0.1)
    assert abs(rotate_vector((0, 0, 1), part.pose[3:])[1]) == pytest.approx(1, abs=1e-3)


def test_the_planned_motion_goes_to_the_object_and_then_to_its_place():
    world = load_scene("tabletop")
    picking, placing = preview(world, [*STEPS, Step("pick_up_object", {"object_name": "unseen"})])
    assert math.dist(picking.paths[0][-1][:2], world.objects["red_cube"].position[:2]) < 0.01
    assert [(thing.name, thing.at) for thing in placing.placed] == [("red_cube", "plate")]
