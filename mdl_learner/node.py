"""The mdl_learner node: labelled windows in, the present behaviour out."""

import time
from collections.abc import Iterable

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Int32, String
from std_srvs.srv import Trigger

from lab_common.health import Health, Level
from lab_common.node import LATCHED, STREAM, LabNode, json_message, status
from mdl_learner.live.learner import Learner
from mdl_learner.live.ros.inbox import Arrival, Inbox
from mdl_learner.live.settings import LearnerSettings
from mdl_learner.recognition import Verdict
from mdl_learner.recordings import UNKNOWN, topics

TICK = 0.2  # seconds between looks at the silence, the disk and the learning process


class MdlLearner(LabNode):
    def __init__(self) -> None:
        super().__init__("mdl_learner")
        self._learner = Learner(self.declare_settings(LearnerSettings), self.get_namespace())
        self._recorder, self._trainer = self._learner.recorder, self._learner.trainer
        self._learned: Future | None = None
        self._shown_revision = -1
        self._shown_windows: object = None

        self._current = self.create_publisher(String, topics.CURRENT, STREAM)
        self._scores = self.create_publisher(DiagnosticArray, "behaviour/scores", STREAM)
        self._windows = self.create_publisher(String, "mdl_learner/windows", LATCHED)
        self._model = self.create_publisher(String, "mdl_learner/model", LATCHED)

        self.create_subscription(String, topics.LAYOUT, self._on_layout, LATCHED)
        self._inbox = Inbox(self, after_delivery=self._publish_verdicts)
        self._inbox.subscribe(Int32, topics.TOKEN, self._on_token, in_sequence=True)
        self._inbox.subscribe(String, topics.LABEL, lambda label: self._recorder.label(label.message.data))
        self._inbox.subscribe(Int32, "mdl_learner/discard", lambda n: self._recorder.discard(n.message.data))
        self._inbox.sample(Clock, topics.CLOCK, self._on_clock)
        self.create_service(
            Trigger, "mdl_learner/learn", self._learn, callback_group=ReentrantCallbackGroup()
        )
        self.create_timer(TICK, self._tick, clock=self.steady_clock)
        self._publish_windows()
        self._publish_model()

    def health(self) -> Iterable[Health]:
        return self._learner.health(time.time())

    def publish_health(self) -> None:
        super().publish_health()
        self._publish_windows()  # an open window grows

    def close(self) -> None:
        self._inbox.deliver()
        self._learner.close()
        self._publish_windows()

    def _on_token(self, token: Arrival) -> None:
        self._learner.token(token.message.data, token.time, token.lost)

    def _on_layout(self, layout: String) -> None:
        self._learner.layout(layout.data)

    def _on_clock(self, tick: Arrival) -> None:
        self._learner.clock(tick.message.clock.sec + tick.message.clock.nanosec / 1e9, tick.time)

    def _tick(self) -> None:
        now = time.time()
        self._inbox.deliver()  # tokens that wait in the queue are no silence
        self._learner.notice_silence(now)
        self._publish_verdicts()
        self._recorder.flush()
        if self._recorder.revision != self._shown_revision:
            self._publish_windows()
        self._trainer.poll()
        if self._learned is not None and not self._trainer.learning:
            learned, self._learned = self._learned, None
            learned.set_result(None)

    async def _learn(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        """Replies when learning has ended. The other callbacks run meanwhile."""
        if self._learned is not None:
            response.message = "already learning; ask again when that has ended"
            return response
        self._inbox.deliver()
        self._trainer.start()
        if self._trainer.learning:
            self._publish_model()
            self._learned = Future(executor=self.executor)
            await self._learned
        self._publish_model()
        response.success, response.message = not self._trainer.failed, self._trainer.message
        return response

    def _publish_verdicts(self) -> None:
        for verdict in self._learner.verdicts():
            self._publish_verdict(verdict)

    def _publish_verdict(self, verdict: Verdict) -> None:
        self._current.publish(String(data=verdict.behaviour))
        scores = DiagnosticArray()
        scores.header.stamp = self.get_clock().now().to_msg()
        for name, bits in verdict.bits.items():
            values = {"bits": f"{bits:.3f}", "probability": f"{verdict.probability[name]:.6g}"}
            scores.status.append(status(name, "current" if name == verdict.behaviour else "", values))
        if verdict.behaviour == UNKNOWN:
            scores.status.append(status(UNKNOWN, verdict.reason, {}, Level.WARN))
        self._scores.publish(scores)

    def _publish_windows(self) -> None:
        self._shown_revision = self._recorder.revision
        if (summary := self._recorder.summary()) != self._shown_windows:
            self._shown_windows = summary
            self._windows.publish(json_message(summary))

    def _publish_model(self) -> None:
        self._model.publish(json_message(self._trainer.summary()))
        self.get_logger().info(self._trainer.message)
