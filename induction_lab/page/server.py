"""The web server, in a thread of its own so that no browser can hold up the node."""

import asyncio
import errno
import logging
import socket
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web
from aiohttp.http import HttpProcessingError
from pydantic_core import from_json

from induction_lab.page.access import SECURITY_HEADERS, Access
from induction_lab.page.commands import CommandReply, Commands
from induction_lab.page.settings import PageSettings
from induction_lab.page.state import PageView
from induction_lab.page.viewers import Viewers
from lab_common.errors import InputError

FILES = Path(__file__).with_name("data")
CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
MAX_COMMAND_BYTES = 4096

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

# aiohttp logs a traceback for each malformed request, which its sender has already been told about.
_log = logging.getLogger(__name__)
_log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


class Server:
    def __init__(self, settings: PageSettings, commands: Commands) -> None:
        self._access, self._commands = Access(settings), commands
        self._viewers = Viewers(self._access)
        self._loop = asyncio.new_event_loop()
        listener = _listen(settings.host, settings.port)
        self.url = _url(settings.host, listener)
        self._runner = web.AppRunner(self._application(), access_log=None, logger=_log, shutdown_timeout=0.1)
        self._thread = threading.Thread(target=self._loop.run_forever, name="server", daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(listener), self._loop).result()

    def show(self, view: PageView) -> None:
        self._loop.call_soon_threadsafe(self._viewers.show, view)

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self, listener: socket.socket) -> None:
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()

    def _application(self) -> web.Application:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
            if refusal := self._access.refusal(host, origin, needs_origin=request.path.startswith("/api/")):
                raise web.HTTPForbidden(text=refusal)
            return await handler(request)

        application = web.Application(middlewares=[guard], client_max_size=MAX_COMMAND_BYTES)
        application.on_response_prepare.append(_add_security_headers)
        application.router.add_get("/api/view", self._viewers.serve)
        application.router.add_post(f"/api/{{command:{'|'.join(Commands.NAMES)}}}", self._command)
        for file in FILES.rglob("*"):
            if file.suffix in CONTENT_TYPES:
                path = file.relative_to(FILES).as_posix().removesuffix("index.html")
                application.router.add_get(f"/{path}", _file_handler(file))
        return application

    async def _command(self, request: web.Request) -> web.Response:
        """The body is the command's value as JSON, if it takes one."""
        if not self._access.accepts(request.headers.get("Authorization", "").removeprefix("Bearer ")):
            return _respond(CommandReply(False, "the token is missing or wrong"), status=401)
        try:
            value = from_json(await request.read() or b"null")
            seen = float(request.query.get("seen", "nan"))
            return _respond(await self._commands.run(request.match_info["command"], value, seen))
        except (ValueError, ConnectionError) as error:
            return _respond(CommandReply(False, str(error)), status=400)


def _respond(reply: CommandReply, status: int = 200) -> web.Response:
    return web.json_response(reply._asdict(), status=status)


def _file_handler(file: Path) -> Handler:
    content = file.read_bytes()

    async def handle(_request: web.Request) -> web.Response:
        return web.Response(body=content, content_type=CONTENT_TYPES[file.suffix], charset="utf-8")

    return handle


async def _add_security_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(SECURITY_HEADERS)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno in (errno.EADDRINUSE, errno.EACCES):
            cause = "is taken, perhaps by another page" if error.errno == errno.EADDRINUSE else "is forbidden"
            raise InputError(
                f"port {port} of {host} {cause}; set the parameter `port` to another, or to 0 for any "
                "free one (page_port:= with ros2 launch)"
            ) from None
        raise InputError(f"host {host} is not an address of this machine: {error.strerror}") from None


def _url(host: str, listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    if address in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
