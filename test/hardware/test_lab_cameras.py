"""The camera-guided loop as a lab runs it: the hardware node, and cameras that stream by the wall clock."""

import base64
import io
import json

import numpy as np
from PIL import Image as Pillow
from rclpy.qos import qos_profile_sensor_data
from scripted import scripted_model
from sensor_msgs.msg import Image
from stand_ins import eventually, on_loop

NODES = ("hardware", "world", "action_executor", "cognitive_planner")
ORANGE = {"rgb8": (250, 120, 0), "bgr8": (0, 120, 250), "bgra8": (0, 120, 250, 255)}


def camera(node, name, encoding, size, qos):
    width, height = size
    data = np.full((height, width, len(ORANGE[encoding])), ORANGE[encoding], np.uint8).tobytes()
    image = Image(width=width, height=height, encoding=encoding, step=len(data) // height, data=data)
    publisher = node.create_publisher(Image, f"arms/{name}/image_raw", qos)

    def send():
        image.header.stamp = node.get_clock().now().to_msg()
        publisher.publish(image)

    node.create_timer(0.2, send)
    return publisher


def test_streaming_cameras_feed_a_trial_and_are_let_go_after_it(i2rt, configure, lab):
    configure(yam={"simulate": True, "speed_scale": 1.0})
    with (
        scripted_model() as model,
        lab({"robots": {"arms": {"kind": "yam_pair"}}}, NODES, scheme="guided", **model.settings) as (client, _),
    ):
        cameras = [
            on_loop(client, camera, "top_cam", "rgb8", (1280, 720), 5),
            on_loop(client, camera, "left_cam", "bgr8", (640, 480), qos_profile_sensor_data),
            on_loop(client, camera, "right_cam", "bgra8", (320, 240), qos_profile_sensor_data),
        ]
        model.replies = [
            json.dumps({"name": "move_to", "arguments": {"targets": {"left_x": 0.22, "left_z": 0.17}}}),
            json.dumps({"name": "done", "arguments": {"summary": "nodded"}}),
        ]
        assert client.say("Nod like a heron.", yes=True).outcome == "answered"
        assert eventually(lambda: not any(each.get_subscription_count() for each in cameras))
    state, *parts = model.requests[-1]["messages"][-1]["content"]
    assert abs(json.loads(state["text"])["left_z"] - 0.17) < 0.005
    pictures = [
        Pillow.open(io.BytesIO(base64.b64decode(part["image_url"]["url"].split(",")[1]))) for part in parts[1::2]
    ]
    assert [picture.size for picture in pictures] == [(224, 126), (224, 168), (224, 168)]
    assert all(np.allclose(picture.getpixel((50, 50)), ORANGE["rgb8"], atol=5) for picture in pictures)
