"""What the page's buttons ask for, and how each request is checked before it goes to the lab."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Protocol

from induction_lab.page.automata import AutomataPictures
from induction_lab.page.state import AGENT, LEARNER, steady_time
from lab_common.errors import InputError
from mdl_learner.recordings.labels import checked_label

REPLY_SECONDS = 3.0  # the agent's services and the learner's requests reply at once
FRESH_SECONDS = 3.0  # from the frame that the operator saw to the command's arrival

STOP = f"{AGENT}/stop"
MOVES = ("start", "solve", "reshuffle", "rehearse", "step", "resume")
SERVICES = (f"{LEARNER}/learn", STOP, *(f"{AGENT}/{name}" for name in MOVES))


class CommandReply(NamedTuple):
    success: bool
    message: str = ""
    data: Any = None


class LabLink(Protocol):
    """The way out to the other nodes. No method waits, and any thread may call them."""

    def label(self, name: str) -> None: ...

    def request(self, request: dict[str, Any], on_reply: Callable[[CommandReply], None]) -> None: ...

    def is_offered(self, service: str) -> bool: ...

    def call(self, service: str, on_reply: Callable[[CommandReply], None]) -> None: ...


class Commands:
    """Runs in the server's event loop. A command for an absent node is refused, never kept for later."""

    NAMES = ("label", "request", "automata", "learn", "stop", *MOVES)

    def __init__(self, lab: LabLink, is_running: Callable[[str], bool], pictures: AutomataPictures) -> None:
        self._lab, self._is_running, self._pictures = lab, is_running, pictures

    async def run(self, name: str, value: object, seen: float) -> CommandReply:
        """`seen` is the time of the frame that was on the screen. InputError for a bad value."""
        if name == "stop":
            return await self._stop()
        if not abs(steady_time() - seen) <= FRESH_SECONDS:  # as when a network that had stalled comes back
            return CommandReply(False, "the command was held up on its way, so it was not carried out")
        if name == "automata":
            return CommandReply(True, data=await self._pictures.draw(_label(value)))
        if name in ("label", "request", "learn"):
            return await self._teach(name, value)
        return await self._move(f"{AGENT}/{name}")

    async def _teach(self, name: str, value: object) -> CommandReply:
        """Learn's outcome comes on the learner's topics, so no connection is held meanwhile."""
        if not (self._is_running(LEARNER) and self._lab.is_offered(f"{LEARNER}/learn")):
            return CommandReply(False, f"{LEARNER} is not running")
        if name == "request":
            if not isinstance(value, dict):
                raise InputError("a request must be a JSON object")
            reply = await self._ask(partial(self._lab.request, value))
            return reply or CommandReply(False, f"{LEARNER} did not answer")
        if name == "label":
            self._lab.label(_label(value))
        else:
            self._lab.call(f"{LEARNER}/learn", lambda _reply: None)
        return CommandReply(True)

    async def _move(self, service: str) -> CommandReply:
        if not (self._is_running(AGENT) and self._lab.is_offered(service)):
            return CommandReply(False, f"{AGENT} is not running")
        # An agent that hangs would act on the request when it wakes, with nobody expecting it to.
        stop = partial(self._lab.call, STOP, lambda _reply: None)
        reply = await self._ask(partial(self._lab.call, service), if_late=stop)
        return reply or CommandReply(False, f"{AGENT} did not answer; it will be stopped if it answers later")

    async def _stop(self) -> CommandReply:
        """Sent whatever the agent is thought to be doing."""
        reply = await self._ask(partial(self._lab.call, STOP)) if self._lab.is_offered(STOP) else None
        return reply or CommandReply(False, f"{AGENT} did not answer")

    async def _ask(
        self,
        send: Callable[[Callable[[CommandReply], None]], None],
        if_late: Callable[[], None] = lambda: None,
    ) -> CommandReply | None:
        loop = asyncio.get_running_loop()
        answer: asyncio.Future[CommandReply] = loop.create_future()

        def deliver(reply: CommandReply) -> None:
            if answer.cancelled():
                if_late()
            else:
                answer.set_result(reply)

        def on_reply(reply: CommandReply) -> None:
            loop.call_soon_threadsafe(deliver, reply)

        send(on_reply)
        try:
            return await asyncio.wait_for(answer, REPLY_SECONDS)
        except TimeoutError:
            return None


def _label(value: object) -> str:
    if not isinstance(value, str):
        raise InputError("a label must be text")
    return value.strip() and checked_label(value)
