"""No test can reach a live robot, the network, or the user's own memory and run records."""

import os
from collections.abc import Iterator

import pytest

import sayso_sim  # noqa: F401 - chooses the renderer, which must come before any import of mujoco
from sayso_tools.network import joined

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    with joined("private"), pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAYSO_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("ROS_LOG_DIR", str(tmp_path_factory.mktemp("ros_log")))
        patch.delenv("SAYSO_CONFIG", raising=False)
        yield
