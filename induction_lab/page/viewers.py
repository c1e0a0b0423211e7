"""Sending the view to each browser, at that browser's own pace.

A browser asks for every frame, and gets what has changed since its last. So nothing queues up for a slow
one, here or on the way, and it knows that a frame is no older than its question.
"""

import asyncio
import math
from contextlib import suppress
from enum import IntEnum

from aiohttp import WSMsgType, web
from pydantic_core import to_json

from induction_lab.page.access import Access
from induction_lab.page.state import PageView

MAX_VIEWERS = 100
GREETING_SECONDS = 5.0  # to send the token
SILENCE_SECONDS = 30.0  # after which a browser that neither asks nor reads is dropped
MAX_QUESTION_BYTES = 1024

NOTHING = PageView({}, ())


class Closed(IntEnum):
    """WebSocket close codes; data/js/connection.js has the same."""

    BAD_TOKEN = 4001
    FULL = 4002


class Viewers:
    """Runs in the server's event loop."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._view = NOTHING
        self._renewed = asyncio.Event()
        self._count = 0

    def show(self, view: PageView) -> None:
        self._view = view
        self._renewed.set()
        self._renewed.clear()

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        """The browser's first message is the token, and each later one asks for a frame."""
        socket = web.WebSocketResponse(compress=False, max_msg_size=MAX_QUESTION_BYTES, timeout=1)
        await socket.prepare(request)
        with suppress(TimeoutError, ConnectionError):
            greeting = await asyncio.wait_for(socket.receive(), GREETING_SECONDS)
            if greeting.type != WSMsgType.TEXT or not self._access.accepts(greeting.data):
                await socket.close(code=Closed.BAD_TOKEN)
            elif self._count >= MAX_VIEWERS:
                await socket.close(code=Closed.FULL)
            else:
                await self._feed(socket)
        return socket

    async def _feed(self, socket: web.WebSocketResponse) -> None:
        shown = NOTHING
        self._count += 1
        try:
            while True:
                async with asyncio.timeout(SILENCE_SECONDS):
                    await self._renewed.wait()
                    before, shown = shown, self._view
                    await socket.send_str(frame(before, shown))
                    if (await socket.receive()).type != WSMsgType.TEXT:
                        return
        finally:
            self._count -= 1


def frame(before: PageView, view: PageView) -> str:
    """JSON that takes a browser from one view to another."""
    changed = {name: part for name, part in view.parts.items() if before.parts.get(name, ...) != part}
    newest = before.history[-1].time if before.history else -math.inf
    samples = [sample for sample in view.history if sample.time > newest]
    return to_json({"changed": changed, "samples": samples}, inf_nan_mode="null").decode()
