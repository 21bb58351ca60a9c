import asyncio
import http.client
import json
import socket
from urllib.parse import urlsplit

import pytest
from sensor_msgs.msg import Image
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from sayso_ros.loop import open_node, until
from sayso_tools.console.cameras import Cameras, data_url
from sayso_tools.console.server import serving


class Echo:
    """Shows the orders that it has had."""

    def __init__(self):
        self.orders = []

    def obey(self, order):
        self.orders.append(order.do)

    async def view(self):
        return {"orders": list(self.orders), "fixed": 1}

    def close(self):
        self.orders.clear()


def on_a_server(test, port=0):
    async def main():
        async with serving(Echo, port) as address:
            return await asyncio.wait_for(test(urlsplit(address)), 60)

    return asyncio.run(main())


def socket_to(address, *, host="{netloc}", origin="http://{netloc}", token="{token}"):
    known = {"netloc": address.netloc, "port": address.port, "token": address.fragment}
    line = socket.create_connection((address.hostname, address.port))
    return connect(
        f"ws://{host}/socket?token={token}".format(**known), sock=line, origin=origin and origin.format(**known)
    )


def get(address, path, host=None):
    connection = http.client.HTTPConnection(address.netloc)
    connection.request("GET", path, headers={"Host": host or address.netloc})
    response = connection.getresponse()
    return response.status, response.headers, response.read()


def test_its_own_page_is_obeyed_bad_orders_are_dropped_and_only_changes_are_sent():
    async def test(address):
        async with socket_to(address) as page:
            assert json.loads(await page.recv()) == {"orders": [], "fixed": 1}
            for order in ("", "[]", b"\xff", '{"do": "fly"}', '{"do": "seek", "frame": -1}', '{"do": "stop"}'):
                await page.send(order)
            assert json.loads(await page.recv()) == {"orders": ["stop"]}

    on_a_server(test)


@pytest.mark.parametrize(
    "difference",
    [
        {"token": ""},
        {"token": "{token}x"},
        {"token": "%C3%A9"},
        {"origin": "https://elsewhere.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"origin": None},
        {"host": "elsewhere.example:{port}", "origin": "http://elsewhere.example:{port}"},
    ],
    ids=str,
)
def test_no_other_page_can_open_the_socket(difference):
    async def test(address):
        with pytest.raises(InvalidStatus, match="403"):
            await socket_to(address, **difference)

    on_a_server(test)


def test_it_serves_only_its_own_files_to_loopback_names_and_cannot_be_framed():
    def test(address):
        status, headers, page = get(address, "/")
        assert (status, address.hostname) == (200, "127.0.0.1")
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
        assert address.fragment.encode() not in page
        assert b"Three.js Authors" in get(address, "/three.js")[2]
        assert get(address, "/../quadruped.xml")[0] == 404
        assert get(address, "/", host="elsewhere.example")[0] == 403

    on_a_server(lambda address: asyncio.to_thread(test, address))


def test_a_port_that_is_taken_gives_way_to_a_free_one():
    async def port_of(address):
        return address.port

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert on_a_server(port_of, taken.getsockname()[1]) != taken.getsockname()[1]


@pytest.mark.parametrize(("encoding", "count", "shown"), [("bgr8", 12, True), ("rgb8", 5, False), ("32FC1", 12, False)])
def test_only_a_whole_colour_picture_is_shown(encoding, count, shown):
    image = Image(width=2, height=2, step=6, encoding=encoding, data=bytes(count))
    assert data_url(image).startswith("data:image/jpeg") == shown


def test_a_camera_is_subscribed_to_only_while_it_is_shown():
    async def main():
        async with open_node("cameras", "lab") as node:
            camera = node.create_publisher(Image, "top_cam/image_raw", 1)
            node.create_timer(
                0.02, lambda: camera.publish(Image(width=1, height=1, step=3, encoding="rgb8", data=b"abc"))
            )
            for _ in range(2):
                cameras = Cameras(node)
                assert await until(cameras.pictures, 60)
                assert list(cameras.pictures()) == ["top_cam/image_raw"]
                cameras.close()
                assert await until(lambda: not camera.get_subscription_count(), 60)

    asyncio.run(main())
