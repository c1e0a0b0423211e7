"""What the page's buttons ask for, and how each request is checked before it goes to the lab."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple, Protocol

from induction_lab.page.state import AGENT, LEARNER, steady_time
from lab_common.errors import InputError
from mdl_learner.recordings.labels import MAX_LABEL_LENGTH, UNKNOWN, behaviour_key

REPLY_SECONDS = 3.0  # the agent's services reply at once
FRESH_SECONDS = 3.0  # from the frame that the operator saw to the command's arrival

STOP = f"{AGENT}/stop"
SERVICES = (f"{LEARNER}/learn", f"{AGENT}/start", STOP, f"{AGENT}/solve", f"{AGENT}/reshuffle")


class Reply(NamedTuple):
    success: bool
    message: str = ""


class Lab(Protocol):
    """The way out to the other nodes. No method waits, and any thread may call them."""

    def label(self, name: str) -> None: ...

    def discard(self, window: int) -> None: ...

    def is_offered(self, service: str) -> bool: ...

    def call(self, service: str, on_reply: Callable[[Reply], None]) -> None: ...


class Commands:
    """Runs in the server's event loop. A command for an absent node is refused, never kept for later."""

    NAMES = ("label", "discard", "learn", "start", "stop", "solve", "reshuffle")

    def __init__(self, lab: Lab, is_running: Callable[[str], bool]) -> None:
        self._lab, self._is_running = lab, is_running

    async def run(self, name: str, value: object, seen: float) -> Reply:
        """`seen` is the time of the frame that was on the screen. InputError for a bad value."""
        if name == "stop":
            return await self._stop()
        if not abs(steady_time() - seen) <= FRESH_SECONDS:  # as when a network that had stalled comes back
            return Reply(False, "the command was held up on its way, so it was not carried out")
        if name in ("label", "discard", "learn"):
            return self._teach(name, value)
        return await self._move(f"{AGENT}/{name}")

    def _teach(self, name: str, value: object) -> Reply:
        """The outcome, Learn's too, comes on the learner's topics; so no connection is held meanwhile."""
        if not (self._is_running(LEARNER) and self._lab.is_offered(f"{LEARNER}/learn")):
            return Reply(False, f"{LEARNER} is not running")
        if name == "label":
            self._lab.label(_label(value))
        elif name == "discard":
            self._lab.discard(_window(value))
        else:
            self._lab.call(f"{LEARNER}/learn", lambda _reply: None)
        return Reply(True)

    async def _move(self, service: str) -> Reply:
        if not (self._is_running(AGENT) and self._lab.is_offered(service)):
            return Reply(False, f"{AGENT} is not running")
        # An agent that hangs would act on the request when it wakes, with nobody expecting it to.
        reply = await self._ask(service, if_late=lambda: self._lab.call(STOP, lambda _reply: None))
        return reply or Reply(False, f"{AGENT} did not answer; it will be stopped if it answers later")

    async def _stop(self) -> Reply:
        """Sent whatever the agent is thought to be doing."""
        reply = await self._ask(STOP) if self._lab.is_offered(STOP) else None
        return reply or Reply(False, f"{AGENT} did not answer")

    async def _ask(self, service: str, if_late: Callable[[], None] = lambda: None) -> Reply | None:
        loop = asyncio.get_running_loop()
        answer: asyncio.Future[Reply] = loop.create_future()

        def deliver(reply: Reply) -> None:
            if answer.cancelled():
                if_late()
            else:
                answer.set_result(reply)

        def on_reply(reply: Reply) -> None:
            loop.call_soon_threadsafe(deliver, reply)

        self._lab.call(service, on_reply)
        try:
            return await asyncio.wait_for(answer, REPLY_SECONDS)
        except TimeoutError:
            return None


def _label(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:  # a ROS string ends at its first NUL
        raise InputError("a label must be text")
    if len(value) > MAX_LABEL_LENGTH:
        raise InputError(f"the label is over the limit of {MAX_LABEL_LENGTH} characters")
    if behaviour_key(value) == UNKNOWN:
        raise InputError(f"the name {UNKNOWN} is reserved")
    return value.strip()


def _window(value: object) -> int:
    if type(value) is not int or not 0 <= value < 2**31:
        raise InputError("a window is named by its number")
    return value
