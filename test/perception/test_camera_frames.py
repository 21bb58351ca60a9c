from dataclasses import replace

import numpy as np
import pytest
from transforms3d.euler import euler2mat

from sayso_core.errors import BadInput
from sayso_kinematics.pinhole import Frame, Pinhole
from sayso_perception.inbox import Inbox
from sayso_ros import images


def frame(stamp=1.0, pan=0.0):
    color = np.arange(4 * 6 * 3, dtype=np.uint8).reshape(4, 6, 3)
    view = Pinhole(500.0, 510.0, 2.5, 1.5, euler2mat(2.0, 0.1, pan), np.array([1.0, 2.0, 1.4]))
    return Frame(stamp, color, np.linspace(0, 2.3, 24, dtype=np.float32).reshape(4, 6), view)


def kept(*frames):
    inbox, stamps = Inbox(), []
    for each in frames:
        for part, message in images.to_messages(each, "cam").items():
            inbox.put("cam", part, message)
    while inbox.waiting:
        stamps += [round(images.from_messages(messages).stamp, 2) for messages in inbox.take(["cam"])]
    return stamps


def test_a_frame_survives_the_trip_and_is_never_stamped_earlier():
    sent = frame(123.456789012345)
    got = images.from_messages(images.to_messages(sent, "cam"))
    assert 0 <= got.stamp - sent.stamp < 1e-6
    assert (got.color == sent.color).all()
    assert got.depth == pytest.approx(sent.depth, abs=0.001)
    point = sent.view.to_world(np.array([5.0]), np.array([1.0]), np.array([2.0]))
    assert np.ravel(got.view.to_pixels(point)) == pytest.approx([5, 1, 2])


def test_other_cameras_encodings_are_read():
    messages = images.to_messages(frame(), "cam")
    depth = messages[images.DEPTH]
    messages[images.COLOR].encoding = "bgr8"
    depth.encoding, depth.step, depth.data = "32FC1", 28, np.tile([1.5] * 5 + [np.nan, 9], 4).astype("<f4").tobytes()
    got = images.from_messages(messages)
    assert got.color[0, 0].tolist() == [2, 1, 0]
    assert got.depth[3].tolist() == [1.5] * 5 + [0]


@pytest.mark.parametrize(
    ("part", "field", "value"),
    [
        (images.COLOR, "encoding", "yuv422"),
        (images.DEPTH, "width", 3),
        (images.COLOR, "data", b"x"),
        (images.INFO, "k", [0.0] * 9),
    ],
)
def test_a_bad_frame_is_refused(part, field, value):
    messages = images.to_messages(frame(), "cam")
    setattr(messages[part], field, value)
    with pytest.raises(BadInput):
        images.from_messages(messages)


def test_every_look_is_kept_and_a_repeat_is_not():
    assert kept(frame(1, 0), frame(2, 1), frame(2, 1), frame(3, 2)) == [1, 2, 3]


def test_of_a_stream_only_the_end_of_each_look_is_kept():
    pans = [0, 0, 0, 0.3, 0.6, 1, 1, 1, 1.3, 1.6]
    assert kept(*(replace(frame(0, pan), stamp=1 + 0.1 * k) for k, pan in enumerate(pans))) == [1.2, 1.7, 1.9]
