"""pip's route to the package: the Python packages as usual, and the ROS interfaces through CMake."""

import os
import subprocess
import sys
import tempfile
from configparser import ConfigParser
from importlib.metadata import distribution
from pathlib import Path
from xml.etree import ElementTree

from setuptools import Command, Distribution, find_packages, setup

ROOT = Path(__file__).resolve().parent
NODE_SCRIPT = """#!/bin/sh
exec "$(dirname "$0")/../../bin/python" -c 'import sys, {module}; sys.exit({module}.{function}())' "$@"
"""


def requirements(name: str) -> list[str]:
    lines = (line.partition("#")[0].strip() for line in (ROOT / name).read_text().splitlines())
    return [line for line in lines if line and not line.startswith("-")]


def executables() -> dict[str, str]:
    """The entry points that setup.cfg gives to colcon, by name."""
    config = ConfigParser()
    config.read(ROOT / "setup.cfg")
    lines = config["options.entry_points"]["console_scripts"].strip().splitlines()
    return dict(line.split(" = ") for line in lines)


class InstallRosPackage(Command):
    """Stands in for install_data: fills the prefix with the interfaces, share/sayso and lib/sayso."""

    user_options = []  # noqa: RUF012

    def initialize_options(self) -> None:
        self.install_dir = None

    def finalize_options(self) -> None:
        self.set_undefined_options("install", ("install_data", "install_dir"))

    def run(self) -> None:
        prefix = Path(self.install_dir).resolve()
        self.install_with_cmake(prefix)
        self.install_node_scripts(prefix / "lib" / "sayso")

    def install_with_cmake(self, prefix: Path) -> None:
        ros_prefix = str(Path(distribution("ros-rclpy").locate_file("../../..")).resolve())
        environment = {**os.environ, "AMENT_PREFIX_PATH": ros_prefix, "CMAKE_PREFIX_PATH": ros_prefix}
        options = ["-DSAYSO_PIP=ON", f"-DCMAKE_INSTALL_PREFIX={prefix}", f"-DPython3_EXECUTABLE={sys.executable}"]
        with tempfile.TemporaryDirectory() as build:
            subprocess.run(["cmake", "-S", ROOT, "-B", build, "-G", "Ninja", *options], env=environment, check=True)
            subprocess.run(["cmake", "--build", build, "--target", "install"], env=environment, check=True)

    def install_node_scripts(self, folder: Path) -> None:
        """Nodes go where `ros2 run` and `ros2 launch` look, so that names like `world` stay off the user's PATH."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, target in executables().items():
            module, function = target.split(":")
            (folder / name).write_text(NODE_SCRIPT.format(module=module, function=function))
            (folder / name).chmod(0o755)

    def get_outputs(self) -> list[str]:
        return []


class BinaryDistribution(Distribution):
    """Gives wheels a platform tag, and has editable installs run install_data too."""

    def has_ext_modules(self) -> bool:
        return True

    def has_data(self) -> bool:
        return True


manifest = ElementTree.parse(ROOT / "package.xml")
setup(
    name="sayso",
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    license=manifest.findtext("license"),
    python_requires=">=3.14",  # colcon doesn't read this, and runs the source on the 3.12 of Jazzy and Kilted
    packages=find_packages(include=["action_executor*", "llm_planner*", "sayso_*"]),
    include_package_data=True,
    # CMake installs this marker too; without any data, setuptools would skip install_data.
    data_files=[("share/ament_index/resource_index/packages", ["resource/sayso"])],
    entry_points={"console_scripts": [f"sayso = {executables()['sayso']}"]},
    setup_requires=requirements("requirements-build.txt") + requirements("requirements-ros.txt"),
    install_requires=requirements("requirements.txt") + requirements("requirements-ros.txt"),
    extras_require={
        "calibrate": ["opencv-python-headless==5.1.0.95"],
        "whisper": ["openai-whisper==20250625"],  # the PyTorch back end
        "bench": ["piper-tts==1.9.4"],  # GPL-3: voices for the speech benchmarks, and nothing else
    },
    distclass=BinaryDistribution,
    cmdclass={"install_data": InstallRosPackage},
)
