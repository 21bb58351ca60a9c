"""Checks the ROS names that a user gives, before a node dies of one. ROS is loaded only where there is one to check."""

from sayso_core.errors import BadInput


def namespace(text: str) -> str:
    """The namespace without its outer slashes. Raises BadInput."""
    if name := text.strip("/"):
        from rclpy.exceptions import InvalidNamespaceException
        from rclpy.validate_namespace import validate_namespace

        try:
            validate_namespace(f"/{name}")
        except InvalidNamespaceException as error:
            raise BadInput(f"the namespace {text!r} must be like lab or lab/bench_2: letters, digits and _") from error
    return name


def remappings(text: str) -> list[str]:
    """The rules, which have spaces between them. Raises BadInput."""
    for rule in text.split():
        from rclpy.utilities import remove_ros_args

        try:
            remove_ros_args(["--ros-args", "-r", rule])
        except RuntimeError as error:
            raise BadInput(f"remap: {rule!r} must be FROM:=TO with two ROS names, like odom:=/base/odom") from error
    return text.split()
