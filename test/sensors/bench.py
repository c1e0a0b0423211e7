"""Real pseudo-terminals and the real bridge, on a clock that the test turns."""

import os
import termios
from contextlib import suppress

from lab_common.room import Room
from sensor_bridge.bridge import Bridge
from sensor_bridge.link import POLL_PERIOD
from sensor_bridge.settings import BridgeSettings
from sensor_bridge.simulation.terminal import PseudoTerminal

AB = b"robot1,1.0,2.5\nrobot2,3.0,2.5\n"
DC = b"robot1,3.0,0.5\nrobot2,1.0,0.5\n"


class Device:
    """Sends `talk` on every step, scrambled if the host's baud rate differs, and keeps what it is sent."""

    def __init__(self, path, talk=b"", baud=115200):
        self.path, self.talk, self.baud = path, talk, baud
        self.received = b""
        self.plug()

    def plug(self):
        self.terminal = PseudoTerminal(self.path)

    def unplug(self):
        if self.terminal:
            self.terminal.close()
            self.terminal = None

    def send(self, data):
        if termios.tcgetattr(self.terminal.device)[4] != getattr(termios, f"B{self.baud}"):
            data = bytes(byte * 37 % 256 | 0x80 * (byte % 2) for byte in data)
        self.terminal.write(data)

    def step(self, now):
        if self.terminal:
            typed = b""
            with suppress(BlockingIOError):
                typed = os.read(self.terminal.device, 4096)
            self.received += typed
            self.act(typed, now)

    def act(self, typed, now):
        self.send(self.talk)


class Gantry(Device):
    """Enough of GRBL to greet, and to refuse a line."""

    def act(self, typed, now):
        self.send(self.talk + b"error:2\r\n" * typed.count(b"\r"))
        self.talk = b""


class Bench:
    def __init__(self, folder):
        self.folder, self.now = folder, 1000.0
        self.devices, self.bridges = [], []
        self.room = Room()

    def device(self, kind=Device, name="port", **options):
        self.devices.append(kind(self.folder / name, **options))
        return self.devices[-1]

    def bridge(self, *sensors):
        """A bridge with its ports open. A sensor is its settings, with `port` named within the folder."""
        groups = {
            f"sensor_{number}": sensor | {"port": str(self.folder / sensor.get("port", "port"))}
            for number, sensor in enumerate(sensors or [{}], 1)
        }
        self.bridges.append(Bridge(BridgeSettings(**groups), self.room))
        self.bridges[-1].poll(self.now)
        return self.bridges[-1]

    def run(self, seconds):
        """The names of the tokens of the newest bridge, one for each poll."""
        tokens = []
        for _ in range(round(seconds / POLL_PERIOD)):
            self.sleep(POLL_PERIOD)
            tokens.append(self.room.name(self.bridges[-1].tick(self.now)[1]))
        return tokens

    def health(self, name="sensor_1"):
        return next(part for part in self.bridges[-1].health(self.now) if part.name == name)

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        for device in self.devices:
            device.step(self.now)

    def close(self):
        for bridge in self.bridges:
            bridge.close()
        for device in self.devices:
            device.unplug()
