"""The physical world, set up on the fake table."""

from cospal_agent.robot.settings import PhysicalSettings
from cospal_agent.robot.tracking import PoseTracking
from cospal_agent.robot.world import PhysicalWorld
from test.arm.fake_table import BOARD, FakeRig, Table

INSERTION = (2, 0, 1, 0, 1, 0)


def set_up(board=BOARD, wrist=True, reset=False, start=True, **motion):
    table = Table(board)
    rig = FakeRig(table, wrist)
    world = world_of(rig, reset, **motion)
    if start:
        world.start()
    return world, rig, table


def world_of(rig, reset=False, **motion):
    config = PhysicalSettings(
        tracker={"board_pose": rig.TRACKER_POSE}, motion={"board_pose": rig.ARM_POSE, **motion}
    )
    table = rig.table
    eyes = PoseTracking(table.board, rig, config.table, config.tracker)
    return PhysicalWorld(table.board, rig, eyes, config, reset=(lambda _: table.lay_out()) if reset else None)


def when_carrying(rig, action):
    def step():
        if rig.table.held and rig.table.hand[2] > 0.1:
            rig.on_step = lambda: None
            action()

    rig.on_step = step
