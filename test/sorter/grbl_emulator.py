"""GRBL 1.1h, grblHAL or FluidNC behind a pseudo-terminal, with the quirks that a driver has to survive."""

import math
import os
import re
import select
import termios
import threading
import time
import tty

SETTINGS = {10: 1, 13: 0, 20: 0, 21: 0, 22: 1, 23: 0, 24: 25.0, 25: 500.0, 27: 1.0, 30: 1000, 31: 0, 32: 0}
for first, value in {100: 250.0, 110: 6000.0, 120: 200.0, 130: 800.0}.items():
    SETTINGS |= dict.fromkeys(range(first, first + 3), value)

TICK = 0.001
BRAKING_TICKS = 5

# The greeting, and the alarm that asks for homing.
FIRMWARES = {
    "grbl": ("Grbl 1.1h ['$' for help]", None),
    "grbl 0.9": ("Grbl 0.9j ['$' for help]", None),
    "grblHAL": ("GrblHAL 1.1f ['$' or '$HELP' for help]", 11),
    "FluidNC": ("[MSG:INFO: FluidNC v3.9.6]\r\nGrbl 3.9 [FluidNC v3.9.6 (wifi) '$' for help]", 14),
}


class Reset(Exception):
    """GRBL's sys.abort."""


class GrblEmulator:
    """`port` is its path. Motion is instant, unless `creep` is set: then a move never gets past half way.

    Its main loop is a generator, which yields wherever GRBL would wait.
    """

    def __init__(self, port, settings=(), firmware="grbl", reboots=True, offset=(0, 0, 0), startup=""):
        self.port = port
        self.settings = SETTINGS | dict(settings)
        self.firmware, self.reboots, self.offset, self.startup = firmware, reboots, offset, startup
        self.creep = False
        self.homing_alarm = None  # the alarm that the next $H ends with
        self.mute = False
        self.on_change = lambda: None  # called when the position or the gripper has changed
        self.lines, self.homings, self.pwm, self.pwm_cuts = [], 0, 0, 0
        self._lock = threading.RLock()
        self._master = None
        self._power_up()
        self.plug()

    def plug(self):
        self._master, slave = os.openpty()
        tty.setraw(slave)
        flags = termios.tcgetattr(slave)
        flags[2] |= termios.HUPCL
        termios.tcsetattr(slave, termios.TCSANOW, flags)
        os.set_blocking(self._master, False)
        self.port.symlink_to(os.ttyname(slave))
        os.close(slave)
        self._plugged = True
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def unplug(self):
        if self._plugged:
            self._plugged = False
            self._thread.join()
            self.port.unlink()
            os.close(self._master)

    def hit_limit(self):
        with self._lock:
            self._alarm(1)

    def press(self, button):
        """The buttons on the board do what the real-time bytes do."""
        with self._lock:
            self._receive({"reset": b"\x18", "hold": b"!", "resume": b"~"}[button])

    def say(self, text):
        if not self.mute:
            os.write(self._master, text.encode("latin-1") + b"\r\n")

    def _serve(self):
        poll = select.poll()
        poll.register(self._master, select.POLLIN)
        was_open, is_dtr_high, boot_at = False, False, None
        while self._plugged:
            events = sum(event for _, event in poll.poll(1))
            is_open = not events & select.POLLHUP
            with self._lock:
                if is_open and not is_dtr_high and self.reboots:
                    boot_at = time.monotonic() + 0.03
                if is_open or was_open:
                    is_dtr_high = is_open or not termios.tcgetattr(self._master)[2] & termios.HUPCL
                was_open = is_open
                data = self._read() if events & select.POLLIN else b""
                if boot_at is None:
                    self._receive(data)
                    self._step()
                elif time.monotonic() > boot_at:  # the bootloader has swallowed what came before
                    boot_at = None
                    self._power_up()
                    self._greet()
            if not is_open:
                time.sleep(TICK)

    def _read(self):
        try:
            return os.read(self._master, 4096)
        except OSError:
            return b""

    def _power_up(self):
        self.pwm_cuts += bool(self.pwm)
        self.position = [0.0, 0.0, 0.0]
        self.state = "Alarm" if self.settings[22] else "Idle"
        self._clear()

    def _clear(self):
        self.pwm, self.queue, self.feed, self._unit, self._relative = 0, [], None, 1, False
        self._buffer, self._reports, self._braking = b"", 0, 0
        self._critical = self._busy = False
        self._loop = self._main_loop()

    def _greet(self):
        greeting, unhomed = FIRMWARES[self.firmware]
        self.say(f"\r\n{greeting}")
        if self.state == "Alarm":
            if unhomed:
                self.say(f"ALARM:{unhomed}")
            self.say("[MSG:'$H'|'$X' to unlock]")
        else:
            self._run_startup()

    def _run_startup(self):
        if self.startup:
            list(self._gcode(self.startup))
            self.say(f">{self.startup}:ok")

    def _receive(self, data):
        for byte in (bytes([code]) for code in data):
            if byte == b"\x18":
                self._reset()
            elif self._critical or (self.state == "Home" and byte in b"?!~"):
                continue
            elif byte == b"?":
                self._report()
            elif byte in b"!\x85" and self.state == "Jog":
                self._braking = self._braking or BRAKING_TICKS
            elif byte == b"!" and self.state == "Idle":
                self.state = "Hold:0"
            elif byte == b"~" and self.state == "Hold:0":
                self.state = "Idle"
            elif byte not in b"!~\x85" and len(self._buffer) < 128:
                self._buffer += byte

    def _reset(self):
        if self.state in ("Jog", "Home"):
            self._alarm(6 if self.state == "Home" else 3)
        if self._busy:
            self.say("ok")  # for the line that was cut short
        self.pwm_cuts += bool(self.pwm)
        self.state = "Alarm" if self.state == "Alarm" else "Idle"
        self._clear()
        self._greet()

    def _alarm(self, code):
        self.state, self.pwm, self.queue = "Alarm", 0, []
        self.say(f"ALARM:{code}")
        if code in (1, 2):
            self._critical = True
            self.say("[MSG:Reset to continue]")

    def _report(self):
        inches, machine = self.settings[13], self.settings[10] & 1

        def axes(values):
            return ",".join(f"{v / 25.4:.4f}" if inches else f"{v:.3f}" for v in values)

        work = [at - by for at, by in zip(self.position, self.offset, strict=True)]
        fields = [self.state, f"MPos:{axes(self.position)}" if machine else f"WPos:{axes(work)}"]
        fields += ["Bf:15,128"] * bool(self.settings[10] & 2) + [f"FS:0,{self.pwm:g}"]
        fields += [f"WCO:{axes(self.offset)}"] * (self._reports % 10 == 0)
        fields += ["Ov:100,100,100"] * (self._reports % 10 == 1)
        self._reports += 1
        self.say(f"<{'|'.join(fields)}>")

    def _step(self):
        if self._braking:
            self._braking -= 1
            if not self._braking:
                self.state, self.queue = "Idle", []
            return
        if self._critical or self.state.startswith("Hold"):
            return
        if self.queue:
            origin, target = self.queue[0]
            halfway = [(a + b) / 2 for a, b in zip(origin, target, strict=True)]
            self.position = halfway if self.creep else self.queue.pop(0)[1]
            self.state = "Jog" if self.queue else "Idle"
            self.on_change()
        try:
            next(self._loop)
        except Reset:
            self._reset()

    def _main_loop(self):
        while True:
            found = re.match(rb"([^\r\n]*)[\r\n]", self._buffer)  # CR and LF each end a line
            if not found:
                yield
                continue
            self._buffer = self._buffer[found.end() :]
            line = found[1].decode("latin-1").replace(" ", "").upper()
            self.lines.append(line)
            self._busy = True
            error = yield from self._execute(line)
            self._busy = False
            self.say(f"error:{error}" if error else "ok")

    def _execute(self, line):
        if len(line) > 79:
            return 11
        if line == "$$":
            for number, value in sorted(self.settings.items()):
                if self.firmware == "FluidNC" and number in (24, 25, 27):
                    continue
                self.say(f"${number}={value:.3f}" if isinstance(value, float) else f"${number}={value}")
            return None
        if line == "$H":
            return (yield from self._home())
        if line == "$G":
            self.say(f"[GC:G0 G54 G17 G21 G90 G94 M{3 if self.pwm else 5} M9 T0 F0 S{self.pwm:g}]")
            return None
        if line.startswith("$J="):
            return self._jog(line[3:]) if self.state in ("Idle", "Jog") else 8
        if line.startswith("$"):
            return 3
        return 9 if line and self.state == "Alarm" else (yield from self._gcode(line))

    def _home(self):
        if not self.settings[22]:
            return 5
        self.state = "Home"
        if self.firmware == "grblHAL":
            self.pwm_cuts, self.pwm = self.pwm_cuts + bool(self.pwm), 0
        yield
        while self.creep:
            yield
        if self.homing_alarm:
            self._alarm(self.homing_alarm)
            self.homing_alarm = None
            raise Reset
        pull_off, low = self.settings[27], self.settings[23]
        self.position = [pull_off - self.settings[130 + a] if low >> a & 1 else -pull_off for a in range(3)]
        self.state = "Idle"
        self.homings += 1
        self.on_change()
        self._run_startup()
        return None

    def _gcode(self, line):
        if not re.fullmatch(r"([A-Z]-?[0-9.]+)*", line):
            return 2
        words = [(letter, float(number)) for letter, number in re.findall(r"([A-Z])(-?[0-9.]+)", line)]
        g, m = ({number for letter, number in words if letter == kind} for kind in "GM")
        values = dict(words)
        if g - {20, 21, 90, 91} or m - {3, 4, 5, 8, 9}:
            return 20
        self._unit = 25.4 if 20 in g else 1 if 21 in g else self._unit
        self._relative = 91 in g or (self._relative and 90 not in g)
        if m:
            while self.queue:
                yield
            if m & {3, 4, 5}:
                self.pwm = 0 if 5 in m else values.get("S", 0)
                self.on_change()
            yield
        return None

    def _jog(self, line):
        """Modes that the line leaves out are those of the last G-code."""
        values = {letter: float(number) for letter, number in re.findall(r"([XYZF])(-?[0-9.]+)", line)}
        if "F" not in values:
            return 22
        self.feed, unit = values["F"], 1 if "G21" in line else self._unit
        origin = self.queue[-1][1] if self.queue else self.position
        relative = self._relative and "G90" not in line
        base = origin if relative else (0, 0, 0) if "G53" in line else self.offset
        target = []
        for axis, letter in enumerate("XYZ"):
            at = base[axis] + values[letter] * unit if letter in values else origin[axis]
            target.append(round(at * self.settings[100 + axis]) / self.settings[100 + axis])
        if self.settings[20] and not all(-self.settings[130 + a] <= at <= 0 for a, at in enumerate(target)):
            return 15
        if math.dist(origin, target):
            self.queue.append((origin, target))
            self.state = "Jog"
        return None
