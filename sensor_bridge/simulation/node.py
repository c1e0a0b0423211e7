"""The simulated_room node."""

import math

from std_msgs.msg import String

from lab_common.errors import InputError
from lab_common.files import state_folder, user_path
from lab_common.health import Health, Level
from lab_common.node import LATCHED, LabNode
from sensor_bridge.fusion import RATE
from sensor_bridge.simulation.live import LiveRoom, SimulatorSettings

MAX_TIMER_RATE = 500  # a second; a faster room takes several steps between reports


class SimulatedRoomNode(LabNode):
    def __init__(self) -> None:
        super().__init__("simulated_room")
        settings = self.declare_settings(SimulatorSettings)
        folder = user_path(settings.folder or state_folder(self.get_namespace()) / "ports")
        self._room = LiveRoom(settings, folder)
        self._truth = self.create_publisher(String, "simulated_room/behaviour", LATCHED)
        self.create_subscription(String, "simulated_room/command", self._on_command, 10)
        self._steps = math.ceil(RATE * settings.speed / MAX_TIMER_RATE)
        self._alone = settings.alone
        self._advance()
        self.create_timer(self._steps / (RATE * settings.speed), self._advance, clock=self.steady_clock)

    def health(self) -> list[Health]:
        ports = {port.path.name: port.path for port in self._room.ports}
        return [Health("", Level.OK, f"acting out {self._room.simulated.behaviour}", ports)]

    def close(self) -> None:
        self._room.close()

    def _advance(self) -> None:
        if self._alone:
            self.refuse_second_source("room/token")
        if self._room.advance(self._steps):
            self._announce()

    def _on_command(self, message: String) -> None:
        try:
            self._room.command(message.data)
        except InputError as error:
            self.get_logger().warning(str(error))
            return
        if message.data.strip():
            self._announce()

    def _announce(self) -> None:
        self._truth.publish(String(data=self._room.simulated.behaviour))
