"""Starts Sayso: `ros2 launch sayso sayso.launch.py`. `--show-args` lists the arguments."""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from sayso_tools.network import loopback_settings
from sayso_tools.system import NODE_ENVIRONMENT, NODES, SIMULATED, default_parameters, describe

UNSET = "unset"


def parameter_arguments() -> dict[str, str]:
    """One argument for each parameter in config/sayso.yaml, with its description."""
    found: dict[str, list[str]] = {}
    for node, parameters in default_parameters().items():
        for name, default in parameters.items():
            found.setdefault(name, []).append(f"{node} (ships as {default!r})")
    return {name: f"Parameter of {', '.join(nodes)}" for name, nodes in found.items()}


def start_nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    settings = {name: given[name] for name in parameter_arguments() if given[name] != UNSET}
    params_file = Path(given["params_file"]) if given["params_file"] else None
    environment = NODE_ENVIRONMENT | (loopback_settings() if given["network"] == "loopback" else {})
    return [
        Node(
            package="sayso",
            executable=spec.name,
            namespace=given["namespace"] or None,
            parameters=[dict(spec.parameters)] if spec.parameters else None,
            additional_env=environment,
            sigterm_timeout=str(spec.grace_s),
            output="screen",
        )
        for spec in describe(given["nodes"].split(","), settings, params_file)
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "nodes", default_value=",".join(SIMULATED), description=f"Any of {','.join(NODES)}, with commas"
            ),
            DeclareLaunchArgument("namespace", default_value="", description="Namespace of every node and topic"),
            DeclareLaunchArgument(
                "network",
                default_value="loopback",
                choices=["loopback", "system"],
                description="With system, anyone on your DDS domain can command the robot",
            ),
            DeclareLaunchArgument("params_file", default_value="", description="Laid over config/sayso.yaml"),
            *(
                DeclareLaunchArgument(name, default_value=UNSET, description=description)
                for name, description in parameter_arguments().items()
            ),
            OpaqueFunction(function=start_nodes),
        ]
    )
