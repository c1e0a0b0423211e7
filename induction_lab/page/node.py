"""The lab_page node."""

from std_msgs.msg import String

from induction_lab.page.automata import AutomataPictures
from induction_lab.page.commands import Commands
from induction_lab.page.ros.caller import Caller
from induction_lab.page.ros.listener import Listener
from induction_lab.page.server import Server
from induction_lab.page.settings import PageSettings
from induction_lab.page.state import LabState, steady_time
from lab_common.health import Health, Level
from lab_common.node import LATCHED, LabNode

FRAME_SECONDS = 0.2


class LabPage(LabNode):
    def __init__(self) -> None:
        super().__init__("lab_page")
        settings = self.declare_settings(PageSettings)
        self._state = state = LabState(self.get_namespace())
        self._listener = Listener(self, state)
        commands = Commands(
            Caller(self), lambda node: state.is_running(node, steady_time()), AutomataPictures(state.model)
        )
        self._server = Server(settings, commands)
        self.create_timer(FRAME_SECONDS, self._show, clock=self.steady_clock)
        self.create_publisher(String, "lab_page/url", LATCHED).publish(String(data=self._server.url))
        self.get_logger().info(f"the live page is at {self._server.url}")

    def health(self) -> list[Health]:
        return [Health("", Level.OK, f"serving {self._server.url}")]

    def close(self) -> None:
        self._server.close()

    def _show(self) -> None:
        now = self._listener.poll()
        self._server.show(self._state.view(now))
