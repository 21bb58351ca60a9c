"""What the model is told: the rig's facts, from the driver's own configuration, and each turn's state and pictures."""

import base64
from collections.abc import Mapping
from typing import Any

from llm_planner.guided.settings import config
from llm_planner.models.chat import Message
from llm_planner.schemes.base import as_data
from sayso_core.manipulation.station import pair_station
from sayso_core.world import World
from sayso_kinematics.resources import share_dir
from sayso_kinematics.yam.chain import INNER_RADIUS, Pose, inverse
from sayso_kinematics.yam.rig import SIDES, rig


def rules() -> Message:
    """The same for every trial, so that a server can cache it."""
    arms, limits = rig(), config()
    template = (share_dir() / "resource" / "prompts" / "guided.txt").read_text()
    text = template.format(
        separation=arms.base_separation,
        tilt="Pitch and roll are free." if arms.free_tilt else "Pitch and roll are pinned at 0.",
        left_box=_box("left"),
        right_box=_box("right"),
        reach=max(cm for cm in range(100) if inverse(Pose(cm / 100, 0.0, 0.02, 0.0)) is not None) / 100,
        inner=INNER_RADIUS,
        clearance=arms.arm_clearance,
        home=list(arms.home),
        max_width=arms.grasp.max_width,
        empty=arms.grasp.empty_reading,
        speed=arms.motion.guided_speed,
        carry=arms.grasp.carry_height,
        shortfall=arms.servo.miss_shortfall,
        cameras="\n".join(f"- {name} {view}." for name, view in limits.cameras.items()),
        max_calls=limits.max_calls,
        max_steps=limits.max_steps,
    )
    return {"role": "system", "content": text}


def present(world: World, robot: str, pictures: Mapping[str, bytes], **budget: int) -> Message:
    """The state now, with a JPEG from each camera. It is sent last and never kept, so what precedes it stays cached."""
    state: dict[str, Any] = {"joints": [], "efforts": []}
    for side in SIDES:
        station = pair_station(world.robots[robot], side)
        arm = station.arm(world)
        pose = {**station.pose(world)._asdict(), "gripper": arm.gripper}
        state |= {f"{side}_{axis}": round(value, 3) for axis, value in pose.items()}
        state["joints"] += [round(angle, 3) for angle in arm.joints]
        state["efforts"] += [round(effort, 1) for effort in arm.efforts]
    parts: list[dict[str, Any]] = [{"type": "text", "text": as_data(**state, **budget)["content"]}]
    for name, jpeg in pictures.items():
        url = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
        parts += [{"type": "text", "text": name}, {"type": "image_url", "image_url": {"url": url}}]
    return {"role": "user", "content": parts}


def _box(side: str) -> str:
    spans = zip("xyz", rig().workspace.box(side), strict=True)
    return ", ".join(f"{axis} {low} to {high}" for axis, (low, high) in spans)
