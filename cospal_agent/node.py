"""The cospal_agent node."""

from collections.abc import Callable, Iterable
from functools import partial
from urllib.parse import quote

from std_msgs.msg import String
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from cospal_agent.games.choice import (
    ON_THE_TABLE,
    own_game,
    table_game,
    title,
    usual_board,
    world_name,
)
from cospal_agent.games.sorter.board import Board
from cospal_agent.grid_world import GridWorld
from cospal_agent.ros.markers import board_markers
from cospal_agent.running.controller import Controller, Reply
from cospal_agent.running.session import Session, resumed_seed, with_turning
from cospal_agent.running.settings import AgentSettings
from cospal_agent.running.trial_log import TrialLog
from cospal_agent.world import Table
from lab_common.files import state_folder, user_path
from lab_common.health import Health
from lab_common.node import LATCHED, LabNode, json_message

PUBLISH_PERIOD = 0.1  # seconds
MOVING = ("table", "motion", "arm", "gripper", "grbl")  # the groups of parameters that shape a move
FOREIGN_ARM = (
    "motion.reset_service says that this agent is for a simulator, but another arm publishes its joint "
    "states; run the simulation in a namespace of its own"
)
TWIN = (
    "another cospal_agent is in this namespace, and gets the same commands; end it, or give it a namespace "
    "of its own, then start it again (one that was killed lingers for some seconds)"
)


class CospalAgent(LabNode):
    def __init__(self) -> None:
        super().__init__("cospal_agent")
        self._settings = settings = self.declare_settings(AgentSettings)
        self._show_next_move: Callable[[], dict[str, object]] = dict  # an arm has one
        self._session = self._resume()
        period = 1 / settings.rate if settings.rate and not settings.hardware else 0
        self._controller = Controller(
            self._session, settings.hardware, period, settings.max_attempts, settings.goal
        )

        self._pddl = self.create_publisher(String, "cospal_agent/pddl", LATCHED)
        self._theory = self.create_publisher(String, "cospal_agent/theory", LATCHED)
        self._board = self.create_publisher(String, "cospal_agent/board", LATCHED)
        self._progress = self.create_publisher(String, "cospal_agent/progress", LATCHED)
        self._markers = self.create_publisher(MarkerArray, "cospal_agent/markers", LATCHED)
        self._published: dict[str, object] = {}
        # Requests that have waited together are served in this order, so stop must have the last word.
        for name in ("start", "rehearse", "solve", "reshuffle", "stop"):
            command = getattr(self._controller, name)
            self.create_service(Trigger, f"cospal_agent/{name}", partial(self._serve, command))
        self.create_timer(PUBLISH_PERIOD, self._tick, clock=self.steady_clock)

        self.get_logger().info(f"trials are logged in {self._log.path}")
        for note in self._session.notes:
            self.get_logger().warning(note)
        if settings.autostart and settings.hardware:
            self.get_logger().warning("autostart is ignored: hardware does not move before start is called")
        elif settings.autostart:
            self._controller.start()
        self._tick()

    def health(self) -> Iterable[Health]:
        return self._controller.health()

    def is_vital(self, settings: AgentSettings, name: str) -> bool:
        """A speed or a box that is misspelt or misplaced must not leave an arm to move without it."""
        return settings.hardware and (name.partition(".")[0] in MOVING or name in ("boxes", "single_step"))

    def close(self) -> None:
        self._controller.close()
        self._tick()
        self._log.close()

    def _resume(self) -> Session:
        """Open the log, and set up the game and the agent."""
        settings = self._settings
        board = Board.load(settings.board) if settings.board else usual_board(settings.game)
        own = None if settings.game in ON_THE_TABLE else own_game(settings.game, settings.problem)
        world = world_name(settings.world, title(own) if own else settings.game)
        default_log = state_folder(self.get_namespace()) / f"trials_{quote(world.replace('/', '_'))}.jsonl"
        self._log = TrialLog(user_path(settings.log or default_log), world)
        seed = resumed_seed(settings.seed, self._log.earlier)
        modes = user_path(settings.modes) if settings.modes else None
        turning = with_turning(settings.turning, self._log.earlier, modes)
        game = own or table_game(settings.game, self._make_world(board, seed), board, turning, seed)
        return Session(game, settings.strategy, seed, modes, self._log.earlier, self._log)

    def _make_world(self, board: Board | None, seed: int) -> Table:
        settings = self._settings
        if not settings.hardware or not board:
            return GridWorld(board, seed=seed, symmetry=settings.table.symmetry)
        from cospal_agent.robot.grbl.gantry import Gantry
        from cospal_agent.robot.ros.arm_world import physical_world
        from cospal_agent.robot.ros.single_step import SingleStepServices

        gantry = Gantry(settings.grbl) if settings.world == "grbl" else None
        world = physical_world(self, settings, board, gantry, seed)
        self._show_next_move = SingleStepServices(self, world.single_step, settings.table.pitch).show
        return world

    def _serve(
        self, command: Callable[[], Reply], _request: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        self._controller.forbid(self._obstacle())
        response.success, response.message = command()
        self._tick()
        return response

    def _obstacle(self) -> str | None:
        """Why nothing may move, if a simulation and a real arm share this namespace."""
        settings = self._settings
        if settings.hardware and self.count_publishers(self._progress.topic_name) > 1:
            return TWIN
        if settings.world == "ros2_control" and settings.motion.reset_service:
            arms = self.count_publishers(self.resolve_topic_name(settings.arm.joint_states_topic))
            if arms > self.count_services(self.resolve_service_name(settings.motion.reset_service)):
                return FOREIGN_ARM
        return None

    def _tick(self) -> None:
        self._controller.forbid(self._obstacle())
        self._controller.tick()
        # Progress is read first and sent last, so the theory and the board are never behind it.
        progress = {"world": self._settings.world, **self._controller.progress(), **self._show_next_move()}
        if self._is_news("theory", theory := self._session.theory):
            self._theory.publish(String(data=theory.to_prolog()))
        if self._is_news("pddl", pddl := self._controller.account.pddl):
            self._pddl.publish(String(data=pddl))
        if self._is_news("board", board := self._controller.board()):
            self._board.publish(json_message(board.to_dict() if board else None))
            self._markers.publish(board_markers(board, self._settings.table))
        if self._is_news("progress", progress):
            self._progress.publish(json_message(progress))
        if self._is_news("message", progress["message"]):
            self.get_logger().info(progress["message"])

    def _is_news(self, name: str, value: object) -> bool:
        is_news = name not in self._published or self._published[name] != value
        self._published[name] = value
        return is_news
