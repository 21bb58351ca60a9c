"""Minimal message packages, under the makers' names, with just the fields that Sayso uses. No registry has them."""

import ctypes
import hashlib
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

DEFINITIONS = {
    "unitree_api": {
        "msg/RequestIdentity.msg": "int64 id\nint64 api_id",
        "msg/RequestPolicy.msg": "bool noreply",
        "msg/RequestHeader.msg": "RequestIdentity identity\nRequestPolicy policy",
        "msg/Request.msg": "RequestHeader header\nstring parameter",
    },
    "unitree_go": {
        "msg/IMUState.msg": "float32[3] rpy",
        "msg/SportModeState.msg": (
            "IMUState imu_state\nuint8 mode\nfloat32[3] position\nfloat32 body_height\n"
            "float32[3] velocity\nfloat32 yaw_speed"
        ),
    },
    "tf2_msgs": {"msg/TFMessage.msg": "geometry_msgs/TransformStamped[] transforms"},
    "nav2_msgs": {
        "action/NavigateToPose.action": (
            "geometry_msgs/PoseStamped pose\n---\nstring error_msg\n---\nfloat32 distance_remaining"
        )
    },
}
PACKAGE_XML = """<package format="3"><name>{name}</name><version>0.0.0</version><description>-</description>
<maintainer email="none@example.org">-</maintainer><license>Apache-2.0</license>
<member_of_group>rosidl_interface_packages</member_of_group></package>"""
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.20)
project({name})
set(message_dependencies action_msgs geometry_msgs)
set(SAYSO_PIP ON)
set(interfaces {files})
include("{recipe}")
ament_package()
"""
RECIPE = Path(__file__).parents[2] / "interfaces" / "generate.cmake"


def build(cache: Path) -> Path:
    """The prefix that they are installed in. It is built once for each set of definitions and each ROS."""
    import rclpy

    prefix = cache / hashlib.sha256(repr((DEFINITIONS, rclpy.__file__)).encode()).hexdigest()[:12]
    ros = os.environ.get("AMENT_PREFIX_PATH") or sys.prefix
    path = f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "AMENT_PREFIX_PATH": ros, "CMAKE_PREFIX_PATH": ros}
    for name, files in DEFINITIONS.items():
        source = prefix / "source" / name
        if (source / "installed").exists():
            continue
        lists = CMAKE_LISTS.format(name=name, files=" ".join(files), recipe=RECIPE)
        for file, text in {**files, "package.xml": PACKAGE_XML.format(name=name), "CMakeLists.txt": lists}.items():
            (source / file).parent.mkdir(parents=True, exist_ok=True)
            (source / file).write_text(text)
        options = [f"-DCMAKE_INSTALL_PREFIX={prefix}", f"-DPython3_EXECUTABLE={sys.executable}", "-DBUILD_TESTING=OFF"]
        options += ["-DCMAKE_INSTALL_RPATH=" + str(prefix / "lib"), "-DPYTHON_INSTALL_DIR=python"]
        subprocess.run(
            ["cmake", "-S", source, "-B", source / "build", "-G", "Ninja", *options], env=environment, check=True
        )
        subprocess.run(["cmake", "--build", source / "build", "--target", "install"], env=environment, check=True)
        (source / "installed").touch()
    return prefix


def activate(prefix: Path, monkeypatch) -> None:
    """For this process, whose library path is already fixed, and for its children."""
    for library in (prefix / "lib").glob("*.so"):
        ctypes.CDLL(str(library))
    monkeypatch.syspath_prepend(prefix / "python")
    monkeypatch.setenv("PYTHONPATH", str(prefix / "python"), prepend=os.pathsep)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(prefix / "lib"), prepend=os.pathsep)
