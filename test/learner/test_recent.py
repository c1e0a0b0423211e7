"""Labelling what has already happened, the timeline, and the events."""

from lab_common.room import GAP
from mdl_learner.live import recent
from mdl_learner.live.timeline import LiveTimeline
from test.learner.helpers import answer, ask, drive, learn, save_model, stored, teach, tokens_of


def test_a_recent_stretch_is_labelled_once_and_around_what_is_stored(start):
    learner = start()
    answer(learner, [1, 2, GAP, GAP, 3])
    teach(learner, "live", [4, 5])
    answer(learner, [6])
    learner.recorder.label("open")
    answer(learner, [7])
    ask(learner, "label_recent", label="late", start=1, end=99)
    ask(learner, "label_recent", label="again", start=-7, success=False)
    answer(learner, [8])
    late = [("late", [2]), ("late", [3]), ("late", [6])]
    assert stored(learner.store.path) == [("live", [4, 5]), ("open", [7, 8]), *late]
    ask(learner, "discard", window=1)
    ask(learner, "label_recent", label="again", start=-8)
    assert stored(learner.store.path)[-1] == ("again", [4, 5])
    assert (4, 6, "again") in learner.recent_summary()["labelled"]


def test_only_so_many_recent_readings_are_kept(start, monkeypatch):
    monkeypatch.setattr(recent, "RECENT_READINGS", 4)
    learner = start()
    for token in range(10):
        answer(learner, [token])
    ask(learner, "label_recent", label="a", start=0)
    assert stored(learner.store.path) == [("a", [6, 7, 8, 9])]


def test_a_change_is_dated_back_but_never_past_the_one_before():
    readings = recent.RecentReadings(1)
    timeline = LiveTimeline(readings)
    readings.end = 100
    for note in [(10, "a", 5), (11, "a", 6), (40, "b", 15), (50, "c", 45), (60, "a", 35), (90, None)]:
        timeline.note(*note)
    assert timeline.spans() == [(10, 90, "a")]
    assert [event[:4] for event in timeline.events()] == [
        (None, "a", 10, 10),
        ("a", "b", 25, 40),
        ("b", "c", 25, 50),
        ("c", "a", 25, 60),
        ("a", None, 90, 90),
    ]


def test_an_alarm_is_dated_back_past_the_answers_that_came_before_it_but_not_past_a_gap():
    readings = recent.RecentReadings(1)
    timeline = LiveTimeline(readings)
    readings.end = 100
    for note in [(10, "a"), (40, "b"), (45, "a"), (50, "unknown", 20), (60, None), (70, "a"), (80, "b")]:
        timeline.note(*note)
    timeline.note(90, "unknown", 85)
    assert timeline.spans() == [(10, 30, "a"), (30, 60, "unknown"), (70, 100, "unknown")]
    assert [event.start for event in timeline.events() if event.started == "unknown"] == [30, 70]


def test_a_behaviour_ends_with_its_reason_when_the_readings_stop(start, tmp_path):
    save_model(tmp_path / "model.json", "pacing", "circling")
    learner = start()
    answer(learner, tokens_of("pacing"))
    assert learner.timeline.events()[-1].started == "pacing"
    learner.notice_silence(60)
    (event,) = learner.timeline.events()
    assert (event.ended, event.started, event.start) == ("pacing", None, 100)
    assert "tokens have stopped" in event.reason


def test_unknown_stretches_are_offered_in_groups_until_they_are_taught_or_dropped(start):
    learner = start()
    for seed, behaviour in enumerate(["chasing", "wall_following"] * 4):
        drive(learner, behaviour, seed, labelled=True)
    learn(learner)

    def offered():
        for _ in range(2):  # one to start the grouping, and one to collect it
            learner.poll()
        return learner.recent_summary()["groups"]

    minutes = {}
    for seed, behaviour in enumerate(["standing_still", "chasing", "circling", "chasing"] * 2):
        learner.token(GAP, 0)
        minutes[learner.recorder.recent.end + 150] = behaviour
        drive(learner, behaviour, seed + 10)

    def behaviours(group):
        return [name for at, name in minutes.items() if any(a <= at < b for a, b in group["spans"])]

    circling, still = sorted(offered(), key=behaviours)
    assert (behaviours(circling), behaviours(still)) == (["circling"] * 2, ["standing_still"] * 2)
    ask(learner, "teach", group=still["id"], label="parked")
    assert drive(learner, "standing_still", 20) == "parked"
    (left,) = offered()
    assert (behaviours(left), " than " in left["sentence"]) == (["circling"] * 2, True)
    ask(learner, "dismiss", group=left["id"])
    assert offered() == []
