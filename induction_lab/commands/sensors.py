"""Commands for the room's sensors: simulate, probe and calibrate."""

import math
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from induction_lab.commands.common import JsonOption, RoomOption, SeedOption, note, print_json, progress
from lab_common.errors import InputError
from lab_common.outputs import RECORDING, check_outputs

if TYPE_CHECKING:
    from sensor_bridge.probe import Finding, ProbedTag
    from sensor_bridge.settings import SensorSettings

app = typer.Typer()

MAX_LISTED = 20  # ids in a probe's text output

BaudOption = Annotated[int | None, typer.Option(help="The port's speed.  [default: 115200]")]
ProtocolOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="Give dwm1001 to start a silent DWM1001. Otherwise nothing is sent to the port."
    ),
]


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise typer.BadParameter("must be a number")
    return value


SecondsOption = Annotated[float, typer.Option(min=0.2, max=60, callback=_finite, help="How long to listen.")]


@app.command()
def simulate(
    output: Annotated[
        Path, typer.Option("-o", "--output", help="A new .csv, .tsv, .mcap or .db3 file, or bag folder.")
    ],
    behaviour: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Repeat for each behaviour. By default random_walking, wall_following, chasing, avoiding "
            "and patrolling; there are also circling, guarding and standing_still.",
        ),
    ] = None,
    minutes: Annotated[float, typer.Option(help="Minutes of each behaviour.")] = 5.0,
    run_seconds: Annotated[
        float, typer.Option(min=1, max=3600, callback=_finite, help="Seconds until the behaviour changes.")
    ] = 60.0,
    noise: Annotated[
        float, typer.Option(min=0, max=10, callback=_finite, help="Each sensor's error, in metres.")
    ] = 0.03,
    rig: Annotated[
        str,
        typer.Option(metavar="NAME", help="What the two sensors see: overlapping, halves, robots or axes."),
    ] = "overlapping",
    room: RoomOption = None,
    seed: SeedOption = 0,
) -> None:
    """Write a labelled recording of the simulated room."""
    import numpy as np

    from lab_common.room import Room
    from mdl_learner.recordings.writer import write_recording
    from sensor_bridge.simulation.behaviours import USUAL
    from sensor_bridge.simulation.recording import record, shuffled_script
    from sensor_bridge.simulation.rigs import Rig

    if rig not in list(Rig):
        raise InputError(f"--rig: choose from {', '.join(Rig)} (got {rig!r:.60})")
    check_outputs((output, RECORDING))
    layout = Room.load(room)
    script = shuffled_script(behaviour or USUAL, minutes, run_seconds, seed)
    stretches = []
    with progress("Simulating") as advance:
        for stretch in record(layout, script, seed, noise, Rig(rig)):
            stretches.append(stretch)
            advance(len(stretches), len(script))
    tokens = np.concatenate([stretch.tokens for stretch in stretches])
    positions = np.concatenate([stretch.positions for stretch in stretches])
    labels = [name for name, readings in script for _ in range(readings)]
    with progress("Writing") as advance:
        write_recording(output, layout, tokens, labels, positions, progress=advance)
    print(f"{output}: {len(tokens):,} readings, {minutes:g} min each of {', '.join(sorted(set(labels)))}")


@app.command()
def probe(
    port: Annotated[str, typer.Argument(metavar="PORT", help="A serial port, such as /dev/ttyUSB0.")],
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE.yaml", help="The bridge's parameters, for this port's ids and pose."),
    ] = None,
    baud: BaudOption = None,
    protocol: ProtocolOption = None,
    seconds: SecondsOption = 2.0,
    room: RoomOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what a serial port is sending, and where it puts each robot."""
    from lab_common.room import Room
    from sensor_bridge import probe as probing
    from sensor_bridge.settings import BridgeSettings

    bridge = BridgeSettings.load(config) if config else BridgeSettings()
    name = bridge.sensor_on(port)
    if config and not name:
        raise InputError(f"{config}: no sensor has the port {port}")
    sensor = _serial_sensor(bridge.sensors[name].model_dump() if name else {}, port, baud, protocol)
    finding = probing.probe(sensor, Room.load(room or bridge.room), seconds)
    if as_json:
        print_json(asdict(finding))
    if finding.baud != sensor.baud:
        note(f"{port} runs at {finding.baud} baud, not {sensor.baud}: set the sensor's baud to that")
    if finding.problem:
        raise InputError(f"{port} {finding.problem}")
    if not as_json:
        _print_finding(finding)


@app.command()
def calibrate(
    port: Annotated[
        str | None, typer.Argument(metavar="[PORT]", help="The sensor's serial port; or give --saw.")
    ] = None,
    at: Annotated[
        list[str] | None,
        typer.Option(
            metavar="X,Y", help="A point in the room; give three or more. Default: near each corner."
        ),
    ] = None,
    saw: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y", help="What the sensor reported at each point, in place of a PORT."),
    ] = None,
    sighting_id: Annotated[
        str | None,
        typer.Option("--id", metavar="ID", help="The robot that you place, if several are in view."),
    ] = None,
    baud: BaudOption = None,
    protocol: ProtocolOption = None,
    seconds: SecondsOption = 2.0,
    room: RoomOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find a sensor's pose from a robot placed at known points."""
    import numpy as np

    from lab_common.room import Room
    from sensor_bridge import calibration

    if bool(port) == bool(saw):
        raise InputError("give either a PORT to measure on, or a --saw for each point")
    points = [_pair(text, "--at") for text in at] if at else calibration.suggested_points(Room.load(room))
    calibration.check_points(np.array(points))
    if port:
        seen = _measure_points(_serial_sensor({}, port, baud, protocol), points, sighting_id, seconds)
    else:
        seen = [_pair(text, "--saw", partial=True) for text in saw or ()]
    if len(seen) != len(points):
        raise InputError(f"{len(points)} points but {len(seen)} --saw; give one for each --at")
    result = calibration.calibrate(np.array(points), np.array(seen))
    mount = result.mount
    if as_json:
        print_json({**asdict(mount), "errors": result.errors})
        return
    print(f"# Put these under the sensor in the bridge's parameters. Worst error: {max(result.errors):.3f} m")
    print(f"x: {mount.x:z.3f}\ny: {mount.y:z.3f}\nyaw_degrees: {mount.yaw_degrees:z.2f}")
    print(f"mirrored: {str(mount.mirrored).lower()}")


def _serial_sensor(values: dict, port: str, baud: int | None, protocol: str | None) -> "SensorSettings":
    """A sensor's settings: `values`, overridden by the options that were given."""
    from lab_common.settings import validated
    from sensor_bridge.settings import SensorSettings

    given = {"port": port, "baud": baud, "protocol": protocol}
    return validated(SensorSettings, values | {k: v for k, v in given.items() if v is not None}, port)


def _print_finding(finding: "Finding") -> None:
    print(f"{finding.port}: protocol {finding.protocol} at {finding.baud} baud")
    print(f"{finding.lines} lines, {finding.garbled} garbled; the last was {finding.example}")
    for track in finding.tracks[:MAX_LISTED]:
        print(_describe(track))
    if len(finding.tracks) > MAX_LISTED:
        print(f"and {len(finding.tracks) - MAX_LISTED} more ids")


def _describe(track: "ProbedTag") -> str:
    name = track.id or "a tag with no id"
    if track.robot is None:
        name += f" (no robot's; set the sensor's {'ids' if track.id else 'robot'})"
    elif track.robot != track.id:
        name += f" ({track.robot})"
    if track.position:
        where = f"section {track.section}" if track.section else "outside the room"
        place = f"at {track.position[0]:.2f}, {track.position[1]:.2f} m, {where}"
    else:
        seen = [
            f"{axis} = {value:.2f} m"
            for axis, value in zip("xy", track.reported, strict=True)
            if value is not None
        ]
        place = f"only the sensor's {seen[0]}" if seen else "no fix"
    return f"{name}: {place}, {track.rate:g} times a second"


def _measure_points(
    sensor: "SensorSettings", points: list[tuple[float, float]], sighting_id: str | None, seconds: float
) -> list[tuple[float, float]]:
    """Ask for the robot to be put on each point, and measure it there. A point that fails is asked again."""
    from sensor_bridge.probe import connected, measure

    seen: list[tuple[float, float]] = []
    failure = ""
    with connected(sensor) as link:
        while len(seen) < len(points):
            x, y = points[len(seen)]
            note(f"{failure}Put the robot at x = {x:g} m, y = {y:g} m, and press Enter.")
            if not sys.stdin.readline():
                raise InputError(f"the input ended at point {len(seen) + 1} of {len(points)}")
            try:
                sighting = measure(link, sensor, sighting_id, seconds)
            except InputError as error:
                if not seen:  # nothing is lost by stopping, and the options may be at fault
                    raise
                failure = f"{error}\n"
            else:
                seen.append((sighting.x, sighting.y))
                failure = ""
    return seen


def _pair(text: str, option: str, partial: bool = False) -> tuple[float, float]:
    """`X,Y` as numbers. With `partial`, an empty field is NaN."""
    try:
        x, y = (float(field) if field.strip() or not partial else None for field in text.split(","))
        if all(value is None or abs(value) < 1e9 for value in (x, y)):
            return math.nan if x is None else x, math.nan if y is None else y
    except ValueError:
        pass
    raise InputError(f"{option} {text!r:.60}: expected X,Y in metres, such as 0.5,2.5")
