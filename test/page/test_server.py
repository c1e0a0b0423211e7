"""The real server on loopback, with a stand-in for the other nodes."""

import asyncio
import socket
from contextlib import asynccontextmanager

import aiohttp
import pytest

from induction_lab.page import commands, viewers
from induction_lab.page.commands import CommandReply, Commands
from induction_lab.page.server import Server
from induction_lab.page.settings import PageSettings
from induction_lab.page.state import PageView, steady_time
from lab_common.errors import InputError

TOKEN = "0123456789abcdef"
START, STOP, LEARN = "cospal_agent/start", "cospal_agent/stop", "mdl_learner/learn"


class FakeLab:
    def __init__(self):
        self.asked, self.unanswered, self.hanging, self.running = [], [], {LEARN}, True
        self.label = self.asked.append

    def request(self, request, on_reply):
        on_reply(CommandReply(True, "", request))

    def is_offered(self, service):
        return True

    def call(self, service, on_reply):
        self.asked.append(service)
        if service in self.hanging:
            self.unanswered.append(on_reply)
        else:
            on_reply(CommandReply(True, "done"))


@pytest.fixture
def lab():
    return FakeLab()


@asynccontextmanager
async def serving(lab, **settings):
    """A client of a server whose view counts upwards."""
    server = Server(PageSettings(port=0, **settings), Commands(lab, lambda _node: lab.running, None))

    async def tick():
        for number in range(10**9):
            server.show(PageView({"number": number, "fixed": "text"}, ()))
            await asyncio.sleep(0.005)

    ticker = asyncio.create_task(tick())
    try:
        async with aiohttp.ClientSession(server.url, headers={"Origin": server.url[:-1]}) as client:
            yield client
    finally:
        ticker.cancel()
        server.close()


def served(lab, scenario, **settings):
    async def main():
        async with asyncio.timeout(60), serving(lab, **settings) as client:
            await scenario(client)

    asyncio.run(main())


async def post(client, command, age=0, **options):
    async with client.post(f"/api/{command}?seen={steady_time() - age}", **options) as response:
        return response.status, await response.json()


async def viewer(client, token=""):
    connection = await client.ws_connect("/api/view")
    await connection.send_str(token)
    return connection


def test_only_the_pages_files_are_served_and_no_site_may_frame_them(lab):
    async def scenario(client):
        for path, status in [("/", 200), ("/js/main.js", 200), ("/js/", 404), ("/%2e%2e/server.py", 404)]:
            async with client.get(path) as response:
                assert response.status == status
                policy = response.headers["Content-Security-Policy"]
                assert "default-src 'none'" in policy
                assert "frame-ancestors 'none'" in policy
                assert "unsafe" not in policy
        assert (await client.get("/api/start")).status == 405

    served(lab, scenario)


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://other.example"}, {"Host": "other.example", "Origin": "http://other.example"}],
    ids=["other site", "rebound name"],
)
def test_other_sites_can_neither_command_nor_watch(lab, headers):
    async def scenario(client):
        assert (await client.post("/api/start", headers=headers)).status == 403
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await client.ws_connect("/api/view", headers=headers)

    served(lab, scenario)
    assert not lab.asked


def test_the_token_guards_commands_and_the_view(lab):
    async def scenario(client):
        for token in ("", "0" * 16):
            assert (await post(client, "start", headers={"Authorization": f"Bearer {token}x"}))[0] == 401
            assert (await (await viewer(client, token)).receive()).data == viewers.Closed.BAD_TOKEN
        assert not lab.asked
        assert (await post(client, "start", headers={"Authorization": f"Bearer {TOKEN}"}))[1]["success"]
        assert (await (await viewer(client, TOKEN)).receive_json())["changed"]["fixed"] == "text"

    served(lab, scenario, host="127.0.0.2", token=TOKEN)


@pytest.mark.parametrize(
    ("command", "body", "cause"),
    [
        ("label", '" Unknown"', "reserved"),
        ("label", f'"{"x" * 201}"', "limit of 200"),
        ("label", r'"a\u0000b"', "text"),
        ("label", r'"\ud800"', "escape"),
        ("label", "5", "text"),
        ("label", "[" * 4000, "recursion"),
        ("request", "true", "JSON object"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_command_is_refused_with_its_cause(lab, command, body, cause):
    async def scenario(client):
        status, reply = await post(client, command, data=body)
        assert status == 400
        assert cause in reply["message"]

    served(lab, scenario)
    assert not lab.asked


def test_an_oversized_command_is_refused(lab):
    async def scenario(client):
        assert (await client.post("/api/label", json="x" * 5000)).status == 413

    served(lab, scenario)


def test_stop_does_not_wait_for_learn(lab):
    async def scenario(client):
        assert (await post(client, "learn"))[1]["success"]
        assert (await post(client, "stop"))[1] == {"success": True, "message": "done", "data": None}

    served(lab, scenario)
    assert (lab.asked, len(lab.unanswered)) == ([LEARN, STOP], 1)


def test_a_silent_node_is_sent_nothing_but_stop(lab):
    async def scenario(client):
        for command in ("start", "solve", "learn", "label"):
            assert "is not running" in (await post(client, command, json="chase"))[1]["message"]
        await post(client, "stop")

    lab.running = False
    served(lab, scenario)
    assert lab.asked == [STOP]


def test_of_commands_that_were_held_up_only_stop_is_carried_out(lab):
    async def scenario(client):
        for command in ("start", "solve", "label"):
            assert "held up" in (await post(client, command, age=10, json="chase"))[1]["message"]
        await post(client, "stop", age=10)

    served(lab, scenario)
    assert lab.asked == [STOP]


def test_a_start_that_is_answered_too_late_is_followed_by_stop(lab, monkeypatch):
    async def scenario(client):
        assert "did not answer" in (await post(client, "start"))[1]["message"]
        lab.unanswered.pop()(CommandReply(True, "exploring"))
        while lab.asked != [START, STOP]:
            await asyncio.sleep(0.01)

    monkeypatch.setattr(commands, "REPLY_SECONDS", 0.05)
    lab.hanging.add(START)
    served(lab, scenario)


def test_a_slow_viewer_gets_the_present_and_holds_up_nobody(lab):
    async def scenario(client):
        slow, quick = await viewer(client), await viewer(client)
        await slow.receive_json()
        for _ in range(20):
            newest = await quick.receive_json()
            await quick.send_str("next")
        await slow.send_str("next")
        changed = (await slow.receive_json())["changed"]
        assert list(changed) == ["number"]
        assert changed["number"] >= newest["changed"]["number"]

    served(lab, scenario)


def test_past_the_limit_of_viewers_stop_still_works(lab, monkeypatch):
    async def scenario(client):
        first = await viewer(client)
        await first.receive_json()
        assert (await (await viewer(client)).receive()).data == viewers.Closed.FULL
        assert (await post(client, "stop"))[1]["success"]
        await first.close()
        assert "changed" in await (await viewer(client)).receive_json()

    monkeypatch.setattr(viewers, "MAX_VIEWERS", 1)
    served(lab, scenario)


def test_a_taken_port_is_named_with_the_remedy(lab):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        with pytest.raises(InputError, match=rf"port {port} of 127.0.0.1 is taken.*set the parameter `port`"):
            Server(PageSettings(port=port), Commands(lab, bool, None))
