"""A DWM1001 with PANS 2 firmware, as the maker's guide and public drivers describe it."""

import math

from test.sensors.bench import Device

BANNER = (
    b"@\r\n\r\n DWM1001 TWR Real Time Location System\r\n\r\n Copyright :  2016-2019 LEAPS and Decawave\r\n"
    b" License   :  Please visit the maker's site\r\n Compiled  :  Mar 27 2019 03:35:59\r\n\r\n"
    b" Help      :  ? or help\r\n\r\n"
)
PROMPT = b"dwm> "
ANCHORS = [("0A01", 0, 0), ("0A02", 4, 0), ("0A03", 0, 3)]


class Dwm1001(Device):
    """A listener that hears `tags`, or with `listener=False` the first of them. A tag at None has no fix."""

    def __init__(self, path, tags, listener=True, shell=False, stream=None, period=0.2, low_power=False):
        super().__init__(path)
        self.tags, self.listener, self.period, self.low_power = tags, listener, period, low_power
        self.commands = []
        self.reboot(-math.inf)
        self.shell, self.stream, self.last_command = shell, stream, stream or ""

    def reboot(self, now):
        self.shell, self.stream, self.line, self.last_command = False, None, "", ""
        self.booted = now + 0.6
        self.last_enter = self.last_key = self.last_report = -math.inf

    def act(self, typed, now):
        for key in typed.decode():
            asleep = self.low_power and not self.shell and now - self.last_key > 1
            too_fast = self.shell and now - self.last_key < 0.02
            self.last_key = now
            if now >= self.booted and not asleep and not too_fast:
                (self._shell_key if self.shell else self._binary_key)(key, now)
        if self.shell and self.stream and now - self.last_report > self.period - 0.01:
            self.last_report = now
            self.send("".join(f"{line}\r\n" for line in self._reports()).encode())

    def _binary_key(self, key, now):
        if key == "\r" and now - self.last_enter < 1:
            self.shell = True
            self.send(BANNER + PROMPT)
        else:
            self.last_enter = now if key == "\r" else -math.inf
            self.send(b"\x40\x01\x01")

    def _shell_key(self, key, now):
        if key != "\r":
            self.line += key
            self.send(key.encode())
            return
        command = self.last_command = self.line or self.last_command
        self.line = ""
        self.commands.append(command)
        self.send(b"\r\n")
        if command == "reset":
            self.reboot(now)
        elif command == "quit":
            self.shell = False
        else:
            if command in ("lep", "lec", "les"):
                self.stream = None if self.stream == command else command
            self.send(PROMPT)

    def _reports(self):
        for index, (tag, place) in enumerate(self.tags.items()):
            fix = f"{place[0]:.2f},{place[1]:.2f},-0.15,88" if place else "nan,nan,nan,0"
            if not self.listener:
                yield from self._own_report(place, fix)
                return
            yield f"{index}) {tag}[{fix},x07]" if self.stream == "les" else f"POS,{index},{tag},{fix},x07"

    def _own_report(self, place, fix):
        heard = ANCHORS if place else ANCHORS[:2]
        if self.stream == "lec":
            ranges = "".join(
                f",AN{i},{name},{x:.2f},{y:.2f},2.00,3.76" for i, (name, x, y) in enumerate(heard)
            )
            yield f"DIST,{len(heard)}{ranges}" + (f",POS,{fix}" if place else "")
        elif self.stream == "les":
            ranges = " ".join(f"{name}[{x:.2f},{y:.2f},2.00]=3.76" for name, x, y in heard)
            yield ranges + (f" le_us=2576 est[{fix}]" if place else " ")
        elif place:
            yield f"POS,{fix}"
