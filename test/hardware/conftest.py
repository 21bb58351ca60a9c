import os
from contextlib import contextmanager

import peer_packages
import pytest
import yaml

from sayso_kinematics import resources
from sayso_tools.client import Client
from sayso_tools.launcher import Launcher


@pytest.fixture(scope="session")
def peer_prefix(request):
    return peer_packages.build(request.config.cache.mkdir("peer_packages"))


@pytest.fixture
def peers(peer_prefix, monkeypatch):
    """Makes unitree_api, unitree_go, tf2_msgs and nav2_msgs importable."""
    peer_packages.activate(peer_prefix, monkeypatch)


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Changes sections of config/hardware.yaml, for this process and its children."""

    def change(**sections):
        (tmp_path / "hardware.yaml").write_text(yaml.safe_dump(sections))
        monkeypatch.setenv("SAYSO_CONFIG", os.fspath(tmp_path))
        monkeypatch.setattr(resources, "_loaded", {})

    return change


@pytest.fixture
def i2rt(configure):
    configure(yam={"simulate": True})
    return pytest.importorskip("i2rt.robots.get_robot")


@pytest.fixture
def lab(tmp_path):
    """Starts nodes on a scene, and gives a client and the launcher. A node left holding an arm is killed."""

    @contextmanager
    def start(scene, nodes=("hardware", "world", "action_executor"), **settings):
        (tmp_path / "scene.yaml").write_text(yaml.safe_dump(scene))
        with Launcher(nodes, {"scene": tmp_path / "scene.yaml", **settings}) as launcher:
            try:
                with Client(patience=120, check=launcher.check) as client:
                    yield client, launcher
            finally:
                for name in list(launcher.processes):
                    print(name, launcher.log(name))
                    launcher.kill(name)

    return start
