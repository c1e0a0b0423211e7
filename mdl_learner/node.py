"""The mdl_learner node: labelled windows in, the present behaviour out."""

import time
from collections.abc import Iterable

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64MultiArray, Int32, String
from std_srvs.srv import Trigger

from lab_common.health import Health, Level
from lab_common.node import LATCHED, STREAM, LabNode, json_message, status
from mdl_learner.live.learner import LiveLearner
from mdl_learner.live.requests import Requests
from mdl_learner.live.ros.inbox import Arrival, Inbox
from mdl_learner.live.settings import LearnerSettings
from mdl_learner.live.timeline import BehaviourEvent
from mdl_learner.recognition import Verdict
from mdl_learner.recordings import RATE, UNKNOWN, topics

TICK = 0.2  # seconds between looks at the silence, the disk and the learning process


class MdlLearner(LabNode):
    def __init__(self) -> None:
        super().__init__("mdl_learner")
        self._learner = learner = LiveLearner(self.declare_settings(LearnerSettings), self.get_namespace())
        self._recorder, self._trainer, self._requests = learner.recorder, learner.trainer, Requests(learner)
        self._learned: Future | None = None
        self._shown_changes: object = None
        self._shown: dict[str, object] = {}
        self._logged = ""

        self._current = self.create_publisher(String, topics.CURRENT, STREAM)
        self._scores = self.create_publisher(DiagnosticArray, "behaviour/scores", STREAM)
        self._events = self.create_publisher(DiagnosticArray, "behaviour/events", STREAM)
        self._replies = self.create_publisher(String, "mdl_learner/reply", STREAM)
        summaries = {
            "windows": self._recorder.summary,
            "model": self._trainer.summary,
            "recent": learner.recent_summary,
        }
        self._states = {
            name: (self.create_publisher(String, f"mdl_learner/{name}", LATCHED), summary)
            for name, summary in summaries.items()
        }

        self.create_subscription(String, topics.LAYOUT, self._on_layout, LATCHED)
        self._inbox = Inbox(self, after_delivery=self._publish_answers)
        self._inbox.accompany(
            self._inbox.subscribe(Int32, topics.TOKEN, self._on_token, in_sequence=True),
            self._inbox.subscribe(Float64MultiArray, topics.POSITIONS, self._on_positions, in_sequence=True),
        )
        self._inbox.subscribe(String, topics.LABEL, lambda label: self._recorder.label(label.message.data))
        self._inbox.subscribe(Int32, "mdl_learner/discard", lambda n: self._recorder.discard(n.message.data))
        self._inbox.subscribe(String, "mdl_learner/request", self._on_request)
        self._inbox.sample(Clock, topics.CLOCK, self._on_clock)
        self.create_service(
            Trigger, "mdl_learner/learn", self._learn, callback_group=ReentrantCallbackGroup()
        )
        self.create_timer(TICK, self._tick, clock=self.steady_clock)
        self._publish_state()

    def health(self) -> Iterable[Health]:
        return self._learner.health(time.time())

    def publish_health(self) -> None:
        super().publish_health()
        self._publish_state()  # an open window grows, and so do the recent readings

    def close(self) -> None:
        self._inbox.deliver(patience=0)
        self._learner.close(time.time())
        self._publish_answers()
        self._publish_state()

    def _on_positions(self, positions: Arrival) -> None:
        self._learner.positions(positions.message.data, positions.sent)

    def _on_token(self, token: Arrival) -> None:
        self._learner.token(token.message.data, token.time, token.lost, token.sent)

    def _on_layout(self, layout: String) -> None:
        self._learner.layout(layout.data)

    def _on_clock(self, tick: Arrival) -> None:
        self._learner.clock(tick.message.clock.sec + tick.message.clock.nanosec / 1e9, tick.time)

    def _on_request(self, request: Arrival) -> None:
        reply = self._requests.answer(request.message.data)
        if reply["data"] is None:
            self._publish_state()
        self._replies.publish(json_message(reply))

    def _tick(self) -> None:
        self._learner.notice_silence(self._inbox.deliver())  # tokens that wait in the queue are no silence
        self._publish_answers()
        self._learner.poll()
        if self._changes() != self._shown_changes:
            self._publish_state()
        if self._learned is not None and not self._trainer.learning:
            learned, self._learned = self._learned, None
            learned.set_result(None)

    async def _learn(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        """Replies when learning has ended. The other callbacks run meanwhile."""
        if self._learned is not None:
            response.message = "already learning; ask again when that has ended"
            return response
        self._inbox.deliver()
        self._recorder.catch_up()
        self._trainer.start()
        self._publish_state()
        if self._trainer.learning:
            self._learned = Future(executor=self.executor)
            await self._learned
        response.success, response.message = not self._trainer.failed, self._trainer.message
        return response

    def _publish_answers(self) -> None:
        for verdict in self._learner.verdicts():
            self._publish_verdict(verdict)
        for event in self._learner.timeline.events():
            self._publish_event(event)

    def _publish_verdict(self, verdict: Verdict) -> None:
        self._current.publish(String(data=verdict.behaviour))
        scores = DiagnosticArray()
        scores.header.stamp = self.get_clock().now().to_msg()
        for name, bits in verdict.bits.items():
            values = {"bits": f"{bits:.3f}", "probability": f"{verdict.probability[name]:.6g}"}
            if name == verdict.behaviour:
                values["why"] = self._learner.why(name, time.time())
            scores.status.append(status(name, "current" if name == verdict.behaviour else "", values))
        if verdict.behaviour == UNKNOWN:
            scores.status.append(status(UNKNOWN, verdict.reason, {}, Level.WARN))
        self._scores.publish(scores)

    def _publish_event(self, event: BehaviourEvent) -> None:
        message = DiagnosticArray()
        changed, noticed = map(self._time_of, (event.start, event.noticed))
        message.header.stamp = Time(nanoseconds=round(1e9 * changed)).to_msg()
        values = {"noticed_after": f"{noticed - changed:.3f}", "reason": event.reason}
        for name, what in ((event.ended, "ended"), (event.started, "started")):
            if name:
                level = Level.WARN if (name, what) == (UNKNOWN, "started") else Level.OK
                message.status.append(status(name, what, values, level))
        self._events.publish(message)

    def _time_of(self, reading: int) -> float:
        """On the node's clock. In simulated time, readings are 0.2 s apart however fast they come."""
        recent, clock = self._recorder.recent, self.get_clock()
        if self.get_parameter("use_sim_time").value:
            return max(0.0, float(clock.now().nanoseconds) / 1e9 - (recent.end - 1 - reading) / RATE)
        return recent.time(reading)

    def _changes(self) -> object:
        """What should be shown at once, rather than with the next second's health."""
        return self._learner.store.revision, self._recorder.stopped, self._trainer.message

    def _publish_state(self) -> None:
        self._shown_changes = self._changes()
        for name, (publisher, summary) in self._states.items():
            if (message := json_message(summary())) != self._shown.get(name):
                self._shown[name] = message
                publisher.publish(message)
        if self._trainer.message != self._logged:
            self._logged = self._trainer.message
            self.get_logger().info(self._logged)
