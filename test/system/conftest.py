import json
import time

import pytest

from sayso_core.scene import build_scene
from sayso_ros import topics


@pytest.fixture(scope="session")
def one_cube():
    objects = {
        "cube": {"kind": "cube", "color": "red", "at": [0.3, 0.33]},
        "plate": {"kind": "plate", "at": [0.25, 0.12]},
    }
    return build_scene({"robots": {"arms": {"kind": "yam_pair"}}, "objects": objects})


class Inbox(list):
    """The JSON messages on a topic."""

    def __init__(self, client, topic):
        client.follow(topic, lambda text: self.append(json.loads(text)))

    def wait(self, **wanted):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            for message in list(self):
                if wanted.items() <= message.items():
                    return message
            time.sleep(0.005)
        raise AssertionError(f"no message with {wanted} among {self}")


@pytest.fixture(scope="session")
def inbox():
    return lambda client, name: Inbox(client, getattr(topics, name))
