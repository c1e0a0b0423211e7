"""The GRBL driver, against an emulator on a pseudo-terminal."""

import math
import time
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cospal_agent.robot.arm import Pose
from cospal_agent.robot.grbl import link, replies
from cospal_agent.robot.grbl.gantry import Gantry
from cospal_agent.robot.grbl.settings import GrblSettings
from cospal_agent.world import Halted, HardwareFault, NeedsOperator
from lab_common.errors import InputError
from lab_common.health import Level
from lab_common.settings import validated
from test.sorter.grbl_emulator import GrblEmulator

TARGET = Pose(-0.120, -0.0805, -0.040)


def carry_on():
    pass


def once(condition, action):
    """A check that acts the first time that the condition holds."""
    done = []

    def check():
        if not done and condition():
            done.append(True)
            action()

    return check


def halt():
    raise Halted


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def rig(tmp_path, monkeypatch):
    made = []
    monkeypatch.setattr(link, "POLL_TIME", 0.02)
    monkeypatch.setattr(link, "BOOT_TIME", 0.7)

    def make(started=True, **options):
        grbl = GrblEmulator(tmp_path / "ttyUSB0", **options)
        gantry = Gantry(GrblSettings(port=str(grbl.port), close_command="m3 s180", grip_seconds=0.01))
        made.append((gantry, grbl))
        if started:
            gantry.start(carry_on)
        return gantry, grbl

    yield make
    for gantry, grbl in made:
        gantry.close()
        grbl.unplug()


def recovers(gantry, grbl):
    grbl.creep = False
    gantry.start(carry_on)
    gantry.move(TARGET, 0.1, carry_on)
    return grbl.position == pytest.approx([-120, -80.5, -40], abs=0.01) and gantry.health().level == Level.OK


def test_nothing_is_sent_before_start(rig):
    gantry, grbl = rig(started=False)
    with pytest.raises(HardwareFault, match="not homed"):
        gantry.move(TARGET, 0.1, carry_on)
    assert gantry.health().message == "not homed yet"
    assert grbl.lines == []


@pytest.mark.parametrize(
    "quirks",
    [
        {},
        {"reboots": False},
        {"settings": {10: 2}, "offset": (-30, 12.5, -7)},
        {"settings": {13: 1, 10: 0}, "offset": (-30, 12.5, -7)},
        {"settings": {23: 3}},
        {"startup": "G20G91"},
        {"firmware": "grblHAL", "reboots": False, "settings": {22: 5}},
        {"firmware": "FluidNC"},
    ],
    ids=[
        "stock",
        "no reboot",
        "work positions",
        "inches",
        "homes low",
        "start-up line",
        "grblHAL",
        "FluidNC",
    ],
)
def test_homes_moves_and_grips(rig, quirks):
    gantry, grbl = rig(**quirks)
    gantry.move(TARGET, 0.1, carry_on)
    assert grbl.position == pytest.approx([-120, -80.5, -40], abs=0.01)
    assert grbl.homings == 1
    assert math.dist(gantry.pose(), TARGET) < 1e-5
    assert grbl.feed == 6000
    gantry.grip(True, carry_on)
    assert grbl.pwm == 180
    gantry.grip(False, carry_on)
    assert grbl.pwm == 0
    assert "" not in grbl.lines  # a CR would have made an empty line, and a second ok


def test_a_move_returns_on_arrival_not_on_its_ok(rig):
    gantry, grbl = rig()
    grbl.creep = True
    gantry.move(TARGET, 0.1, once(lambda: grbl.state == "Jog", lambda: setattr(grbl, "creep", False)))
    assert (grbl.state, grbl.queue) == ("Idle", [])


def test_a_halt_keeps_grip_and_position_and_drops_the_move(rig):
    gantry, grbl = rig()
    gantry.grip(True, carry_on)
    grbl.creep = True
    with pytest.raises(Halted):
        gantry.move(TARGET, 0.1, once(lambda: grbl.state == "Jog", halt))
    assert (grbl.state, grbl.pwm, grbl.pwm_cuts) == ("Idle", 180, 0)
    stopped_at = grbl.position
    grbl.creep = False
    gantry.start(carry_on)
    assert (grbl.position, grbl.queue, grbl.pwm_cuts, grbl.homings) == (stopped_at, [], 0, 1)
    assert gantry.pose()[:3] == pytest.approx([at / 1000 for at in stopped_at])
    gantry.grip(False, carry_on)
    assert grbl.homings == 2


@pytest.mark.parametrize("firmware", ["grbl", "grblHAL"])
def test_a_restart_keeps_the_piece_and_homes_only_once_it_is_let_go(rig, firmware):
    gantry, grbl = rig(firmware=firmware)
    gantry.grip(True, carry_on)
    grbl.creep = True
    with pytest.raises(Halted):
        gantry.move(TARGET, 0.1, once(lambda: grbl.state == "Jog", halt))
    gantry.close()
    assert (grbl.state, grbl.queue) == ("Idle", [])
    with closing(
        Gantry(GrblSettings(port=str(grbl.port), close_command="M03 S180", grip_seconds=0.01))
    ) as restarted:
        assert recovers(restarted, grbl)
        assert (restarted.holds(), grbl.pwm, grbl.pwm_cuts, grbl.homings) == (True, 180, 0, 1)
        restarted.grip(False, carry_on)
        assert grbl.homings == 2


def test_a_halt_interrupts_homing(rig):
    gantry, grbl = rig(started=False)
    grbl.creep = True
    with pytest.raises(Halted):
        gantry.start(once(lambda: grbl.state == "Home", halt))
    eventually(lambda: grbl.state == "Alarm")
    assert recovers(gantry, grbl)


@pytest.mark.parametrize(
    ("event", "message"),
    [
        (GrblEmulator.hit_limit, "ALARM:1, a limit switch"),
        (lambda grbl: grbl.press("reset"), "ALARM:3"),
        (GrblEmulator.unplug, "unplugged"),
    ],
    ids=["hard limit", "reset", "unplugged"],
)
def test_a_fault_mid_move_is_named_and_start_homes_again(rig, event, message):
    gantry, grbl = rig()
    grbl.creep = True
    with pytest.raises(HardwareFault, match=message):
        gantry.move(TARGET, 0.1, once(lambda: grbl.state == "Jog", lambda: event(grbl)))
    assert gantry.health().level == Level.ERROR
    with pytest.raises(HardwareFault, match=message):
        gantry.move(TARGET, 0.1, carry_on)
    if not grbl.port.exists():
        with pytest.raises(HardwareFault, match="is missing"):
            gantry.start(carry_on)
        grbl.plug()
    assert recovers(gantry, grbl)
    assert grbl.homings == 2


def test_a_grip_cut_short_is_no_success(rig):
    gantry, grbl = rig()
    with pytest.raises(HardwareFault, match="was reset"):  # no alarm warns of it: the gantry was at rest
        gantry.grip(True, once(lambda: grbl.pwm, lambda: grbl.press("reset")))


def test_the_ok_of_failed_homing_is_no_success(rig):
    gantry, grbl = rig(started=False)
    grbl.homing_alarm = 9
    with pytest.raises(HardwareFault, match="ALARM:9, homing found no limit switch"):
        gantry.start(carry_on)
    assert recovers(gantry, grbl)


def test_a_soft_limit_is_named(rig):
    gantry, grbl = rig(settings={20: 1})
    grbl.settings[130] = 100.0
    with pytest.raises(HardwareFault, match="error:15, the move would pass a soft limit"):
        gantry.move(TARGET, 0.1, carry_on)
    grbl.settings[130] = 800.0
    assert recovers(gantry, grbl)


@pytest.mark.parametrize(
    "target", [Pose(0.01, -0.1, -0.1), Pose(-0.1, -0.8, -0.1), Pose(-0.1, -0.1, math.nan)]
)
def test_a_target_beyond_the_travel_is_never_sent(rig, target):
    gantry, grbl = rig()
    with pytest.raises(HardwareFault, match=r"cannot reach .* -799 to -1 mm"):
        gantry.move(target, 0.1, carry_on)
    assert grbl.lines == ["$$", "$H"]


def test_the_hold_button_pauses_for_the_operator(rig):
    gantry, grbl = rig()
    grbl.creep = True
    with pytest.raises(NeedsOperator, match="hold button"):
        gantry.move(TARGET, 0.1, once(lambda: grbl.state == "Jog", lambda: grbl.press("hold")))
    assert recovers(gantry, grbl)


def test_one_start_lifts_a_hold_that_came_while_idle(rig):
    gantry, grbl = rig()
    gantry.grip(True, carry_on)
    grbl.press("hold")
    with pytest.raises(NeedsOperator, match="hold button"):
        gantry.move(TARGET, 0.1, carry_on)
    assert not any(line.startswith("$J") for line in grbl.lines)
    assert recovers(gantry, grbl)
    assert grbl.pwm_cuts == 0


def test_silence_mid_move_is_a_fault_and_the_move_is_cancelled(rig, monkeypatch):
    gantry, grbl = rig()
    grbl.creep = True

    def fall_silent():
        grbl.mute = True
        monkeypatch.setattr(link, "SILENCE", 0.1)

    with pytest.raises(HardwareFault, match="stopped answering"):
        gantry.move(TARGET, 0.01, once(lambda: grbl.state == "Jog", fall_silent))
    eventually(lambda: grbl.state == "Idle")


def test_a_move_that_never_ends_is_a_fault(rig, monkeypatch):
    gantry, grbl = rig()
    grbl.creep = True
    monkeypatch.setattr(link, "SILENCE", 0.5)
    with pytest.raises(HardwareFault, match=r"in time|stopped answering"):
        gantry.move(Pose(-0.002, -0.001, -0.001), 0.1, carry_on)


def test_start_notices_a_replug_while_idle(rig):
    gantry, grbl = rig()
    grbl.unplug()
    assert "is missing" in gantry.health().message
    grbl.plug()
    assert recovers(gantry, grbl)
    assert grbl.homings == 2


def test_noise_and_a_line_with_no_end_are_passed_over(rig):
    gantry, grbl = rig()
    for noise in ["[MSG:Check Limits]", "\xff\xfe okay", ">G54:ok", "x" * 3000]:
        grbl.say(noise)
    gantry.move(TARGET, 0.1, carry_on)
    assert math.dist(gantry.pose(), TARGET) < 1e-5


@pytest.mark.parametrize(
    ("quirks", "message"),
    [
        ({"firmware": "grbl 0.9"}, "runs GRBL 0.9j"),
        ({"settings": {22: 0}}, r"set \$22=1"),
        ({"settings": {23: 4}}, "home Z downwards"),
        ({"settings": {32: 1}}, "laser mode"),
        ({"settings": {121: 0.0}}, r"above 0 for \$121"),
    ],
)
def test_an_unfit_gantry_is_refused_before_it_moves(rig, quirks, message):
    gantry, grbl = rig(started=False, **quirks)
    with pytest.raises(HardwareFault, match=message):
        gantry.start(carry_on)
    assert set(grbl.lines) <= {"$$"}


def test_a_port_that_never_greets_names_the_baud_rate(rig, monkeypatch):
    monkeypatch.setattr(link, "BOOT_TIME", 0.1)
    gantry, grbl = rig(started=False)
    monkeypatch.setattr(link, "SILENCE", 0.1)
    grbl.mute = True
    with pytest.raises(HardwareFault, match="does not answer as GRBL at 115200 baud"):
        gantry.start(carry_on)


@pytest.mark.parametrize("command", ["G1 X-5 F100", "M3 S100\nM5", "M3 S1 ~", "$H", "M30", ""])
def test_a_gripper_command_can_only_switch(command):
    with pytest.raises(InputError, match="close_command: a gripper command is one line"):
        validated(GrblSettings, {"close_command": command}, "grbl")


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("ok\r", replies.Ok()),
        ("error:9", replies.Error(9)),
        ("<Idle|MPoGrbl 1.1h ['$' for help]", replies.Greeting("1.1h")),
        ("GrblHAL 1.1f ['$' or '$HELP' for help]", replies.Greeting("1.1f")),
        ("Grbl 3.7 [FluidNC v3.7.8 (wifi) '$' for help]", replies.Greeting("3.7")),
        ("$130=200.000", replies.Setting(130, 200)),
        ("<Hold:1|MPos:-1.5,2.000,3,4.0|FS:9,0>", replies.Report("Hold:1", (-1.5, 2, 3), True, None)),
        ("<Idle|WPos:1,2,3|WCO:4,5,-6.5>", replies.Report("Idle", (1, 2, 3), False, (4, 5, -6.5))),
        (">G54:ok", None),
        ("<Idle|MPos:nan,0,0>", None),
        ("<Idle|MPos:1,2>", None),
        ("<Idle|MPos:1,2,3|FS:0", None),
        ("error:\u0663", None),
        ("error:" + "9" * 5000, None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_replies(line, reply):
    assert replies.parse(line) == reply


@given(
    st.lists(
        st.sampled_from(["<", ">", "|", "Idle", "MPos:", "WCO:", "1,2,3", ",", "-", ".", "9", "e", "$", "="])
    )
)
def test_any_line_parses_to_finite_numbers_or_nothing(parts):
    for line in ("".join(parts), f"<Run|MPos:1,2,3{''.join(parts)}>"):
        reply = replies.parse(line)
        assert not isinstance(reply, replies.Report) or all(map(math.isfinite, reply.position))
