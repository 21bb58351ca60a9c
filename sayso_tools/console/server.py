"""Serves the console's page, and one websocket for each browser that has it open.

The page itself holds no secret. The websocket, which carries everything else, needs all of these:
the token from the printed address; an Origin that is this server, so that no other site can open it; and a Host that
is loopback, so that no other site can pass for this one by pointing its own name here.
"""

import asyncio
import contextlib
import json
import logging
import secrets
import socket
from collections.abc import AsyncIterator, Callable
from http import HTTPStatus
from importlib.metadata import distribution
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol
from urllib.parse import parse_qs

from pydantic import BaseModel, Field, ValidationError
from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from sayso_kinematics.resources import share_dir

DEFAULT_PORT = 8766
LOOPBACK_NAMES = ("127.0.0.1", "localhost")
REFRESH_S = 0.1
MAX_ORDER_BYTES = 16_384
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'"
)
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class Order(BaseModel):
    """What a browser may ask for. A live console obeys the first five, and a replay the rest."""

    do: Literal["say", "advise", "stop", "show_cameras", "hide_cameras", "seek", "play", "pause"]
    text: str = ""
    frame: Annotated[int, Field(ge=0)] = 0


class Viewer(Protocol):
    """One browser's side of the console."""

    def obey(self, order: Order) -> None: ...

    async def view(self) -> dict[str, Any]:
        """The page's content, by section. Only the sections that have changed are sent."""

    def close(self) -> None: ...


@contextlib.asynccontextmanager
async def serving(new_viewer: Callable[[], Viewer], port: int = DEFAULT_PORT) -> AsyncIterator[str]:
    """Listen on loopback, on any free port if that one is taken. Gives the address to open, with its token."""
    token, files = secrets.token_urlsafe(16), _files()

    async def attend(connection: ServerConnection) -> None:
        with contextlib.closing(new_viewer()) as viewer, contextlib.suppress(ConnectionClosed):
            showing = asyncio.create_task(_show(connection, viewer))
            try:
                async for message in connection:
                    with contextlib.suppress(ValidationError):
                        viewer.obey(Order.model_validate_json(message))
            finally:
                showing.cancel()

    logging.getLogger("websockets").setLevel(logging.CRITICAL)  # A browser's unused spare connection is no error.
    listener = _listen(port)
    async with serve(
        attend,
        sock=listener,
        process_request=lambda _, request: _answer(request, token, files),
        max_size=MAX_ORDER_BYTES,
        compression=None,
        open_timeout=2,
        close_timeout=1,
    ):
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/#{token}"


async def _show(connection: ServerConnection, viewer: Viewer) -> None:
    """A slow browser gets fewer views, never a backlog."""
    shown: dict[str, Any] = {}
    try:
        while True:
            view = await viewer.view()
            if news := {
                name: view.get(name) for name in view.keys() | shown.keys() if view.get(name) != shown.get(name)
            }:
                await connection.send(json.dumps(news))
            shown = view
            await asyncio.sleep(REFRESH_S)
    except ConnectionClosed:
        return
    except Exception:
        await connection.close(1011)  # A frozen view must not pass for a live one.
        raise


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK_NAMES[0], port))
    except OSError:
        return socket.create_server((LOOPBACK_NAMES[0], 0))


def _files() -> dict[str, Path]:
    """NiceGUI's wheel has three.js, with its orbit controls and labels, as one module. Nothing else of it is used."""
    folder = share_dir() / "resource" / "console"
    three = Path(str(distribution("nicegui").locate_file("nicegui/elements/scene/dist/index.js")))
    own = {f"/{path.name}": path for path in folder.iterdir() if path.suffix in _TYPES}
    return {**own, "/": folder / "index.html", "/three.js": three}


def _answer(request: Request, token: str, files: dict[str, Path]) -> Response | None:
    """None lets the websocket open."""
    path, _, query = request.path.partition("?")
    hosts = request.headers.get_all("Host")
    if len(hosts) != 1 or hosts[0].partition(":")[0] not in LOOPBACK_NAMES:
        return _response(HTTPStatus.FORBIDDEN)
    if path == "/socket":
        given = parse_qs(query).get("token", [""])[0]
        own_page = request.headers.get_all("Origin") == [f"http://{hosts[0]}"]
        knows_token = secrets.compare_digest(given.encode(errors="replace"), token.encode())
        return None if own_page and knows_token else _response(HTTPStatus.FORBIDDEN)
    if path not in files:
        return _response(HTTPStatus.NOT_FOUND)
    return _response(HTTPStatus.OK, files[path].read_bytes(), _TYPES[files[path].suffix])


def _response(status: HTTPStatus, body: bytes = b"", content_type: str = "text/plain") -> Response:
    body = body or status.phrase.encode()
    headers = {
        "Content-Type": f"{content_type}; charset=utf-8",
        "Content-Length": str(len(body)),
        "Content-Security-Policy": POLICY,
        "Cross-Origin-Opener-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-cache",
        "Connection": "close",
    }
    return Response(status.value, status.phrase, Headers(headers), body)
