"""A table with a reading a row, or with a sighting of one robot a row, as a stream."""

from pathlib import Path

import numpy as np

from lab_common.errors import InputError
from lab_common.poses.sources import PoseSource, Rank, choose, describe_choice, named_sources
from lab_common.room import Room, Up
from mdl_learner.recordings.labels import from_cell
from mdl_learner.recordings.options import Progress, ReadOptions
from mdl_learner.recordings.stream import Glitches, Stream
from mdl_learner.recordings.table import header, mocap
from mdl_learner.recordings.table.columns import Gathered, gather
from mdl_learner.recordings.table.rows import Sheet, open_table
from mdl_learner.recordings.timing import sample
from mdl_learner.recordings.tracks import Track, alternates, follow, in_rows


def read_table(path: Path, options: ReadOptions, progress: Progress) -> Stream:
    with open_table(path, header.readings_score) as table:
        header.add_units(table)
        motive, rate = mocap.flatten_motive(table), mocap.flatten_vicon(table) or options.rate
        if not header.readings_score(table.header):
            raise InputError(f"{path}: no header with a column called token, or with each robot's x and y")
        places, ignored = _places(table, options)
        if halves := [table.header[x] for x, *others in places.values() if not others]:
            raise table.error(f"no column of y to go with {halves[0]}")
        if twice := [name for x, *_ in places.values() if table.header.count(name := table.header[x]) > 1]:
            raise table.error(f"several columns are called {twice[0]}; name each after its robot")
        own = {
            source.name: places[source.name] for source in named_sources(list(places)) if source.by_default
        }
        long = len(own) == 1 and "robot1" not in own and header.column(table, "robot") is not None
        chosen = {} if long or not places else _choose(path, list(places), options)
        axes = list(own.values()) if long else [places[source.name] for source in chosen.values()]
        figures = [index for columns in axes for index in columns]
        data = gather(table, figures, ("token", "label", "recording", *["robot"] * long), rate, progress)
    if ignored:
        data.notes.append(f"its tokens are used, and not the column {ignored[0]}; see --robot")
    sizes = header.metres(table.header, figures)
    points = [np.column_stack([data.arrays.pop(i) * sizes.get(i, 1) for i in xyz]) for xyz in axes]
    if long:
        chosen, tracks = _by_robot(path, data, points[0], options)
    elif len(points) == 1 and alternates(
        points[0], round(len(points[0]) / len(np.unique(data.arrays["time"])))
    ):
        raise InputError(f"{path}: its rows are of several robots; call the column that names them robot")
    else:
        waits = [source.rank is Rank.ON_MOTION for source in chosen.values()]
        tracks = list(map(Track.of_column, points, waits))
    if any(source.name != robot for robot, source in chosen.items()):
        data.notes.append(describe_choice(chosen))
    stream = _stream(path, data, dict(zip(chosen, tracks, strict=True)), "y" if motive else options.up)
    stream.unit = "m" if sizes else ""
    return stream


def _places(table: Sheet, options: ReadOptions) -> tuple[dict[str, list[int]], list[str]]:
    """The columns of positions, and the names of those left out: beside tokens, few are the robots'."""
    places = header.places(table.header)
    whole = [name for name, columns in places.items() if len(columns) > 1]
    are_robots = "robot1" in whole or len(whole) >= len(options.robots or Room().robots)
    if are_robots or options.pose_topics or header.column(table, "token") is None:
        return places, []
    if whole and header.column(table, "robot") is not None:
        return places, []
    return {}, [table.header[x] for x, *_ in places.values()]


def _choose(path: Path, names: list[str], options: ReadOptions) -> dict[str, PoseSource]:
    try:
        return choose(named_sources(names), options.pose_topics, options.robots)
    except InputError as error:
        raise InputError(f"{path}: {error}; see --robot") from None


def _by_robot(
    path: Path, data: Gathered, points: np.ndarray, options: ReadOptions
) -> tuple[dict[str, PoseSource], list[Track]]:
    """Join the rows that are of one moment, whether the file is in order of time or of robot."""
    names, robots, times = data.names["robot"], data.arrays["robot"], data.arrays["time"]
    if len(names) == len(robots) > 2:  # the ids only number the rows
        names, robots = [""], 0 * robots
    chosen = _choose(path, list(filter(None, names)) or names, options)
    own = [np.flatnonzero(robots == names.index(source.name)) for source in chosen.values()]
    parts = [data.arrays["recording"][rows] for rows in own] if "recording" in data.arrays else None
    firsts, rows = in_rows([times[rows] for rows in own], parts)
    labels = {"label": _joint_labels(data, own, rows, len(firsts))} if "label" in data.arrays else {}
    data.arrays = {key: array[np.concatenate(own)[firsts]] for key, array in data.arrays.items()} | labels
    tracks = [Track(np.sort(at), points[mine[at.argsort()]]) for at, mine in zip(rows, own, strict=True)]
    return chosen, tracks


def _joint_labels(data: Gathered, own: list[np.ndarray], rows: list[np.ndarray], count: int) -> np.ndarray:
    """The label of each joined row, from the first robot that has labels and is seen then."""
    codes, texts = data.arrays["label"], [from_cell(text) for text in data.names["label"]]
    is_label = np.array(list(map(bool, texts)))
    robots = [(at, codes[mine]) for at, mine in zip(rows, own, strict=True)]
    robots = [(at, labels) for at, labels in robots if is_label[labels].any()] or robots
    joint = np.full(count, -1)
    for at, labels in reversed(robots):
        joint[at] = labels
    if differing := sum(int((is_label[labels] & (joint[at] != labels)).sum()) for at, labels in robots):
        data.notes.append(f"{differing:,} row(s) have another label than the first robot's, which is used")
    known = np.flatnonzero(joint >= 0)
    return np.asarray(joint[known[np.maximum(known.searchsorted(np.arange(count), "right") - 1, 0)]])


def _stream(path: Path, data: Gathered, tracks: dict[str, Track], up: Up) -> Stream:
    lines, tokens = data.arrays["line"], data.arrays.get("token")
    labels, recordings = data.changes("label", path), data.changes("recording", path)
    if len(recordings) - len(data.names.get("recording", ())) > max(10, len(lines) // 4):
        line = lines[recordings[1][0]]
        raise InputError(f"{path}: line {line}: rows of different recordings alternate; sort by recording")
    if labels[1:] and labels[-1][0] == len(lines) - 1 and labels[-2][1].startswith(labels[-1][1] or "\n"):
        del labels[-1]  # half a word must not be taught as a behaviour
        data.notes.append(f"line {lines[-1]} is cut off; its label is read as {labels[-1][1]!r:.40}")
    timing = data.arrays["time"], [row for row, _ in recordings], lambda row: f"{path}: line {lines[row]}"
    followed = follow(tracks, *timing, up, None if tokens is None else sample(*timing))
    sampling = followed.sampling
    return Stream(
        source=str(path),
        symbols=np.zeros(len(sampling.times), np.int32) if tokens is None else sampling.take(tokens),
        names=data.names.get("token", ()),
        place=lambda reading: f"line {lines[sampling.row(reading)]}",
        labels=sampling.marks([(row, from_cell(text)) for row, text in labels]),
        recordings=sampling.marks(recordings) or [(reading, "") for reading in sampling.restarts],
        breaks=sampling.breaks,
        times=sampling.times,
        glitches=Glitches.ARE_MISTAKES,
        notes=data.notes + followed.notes,
        positions=followed.positions if tracks else None,
        robots=tuple(tracks),
        up=followed.up,
    )
