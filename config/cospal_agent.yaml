# The agent in the grid world, with every value at its default.
/**/cospal_agent:
  ros__parameters:
    strategy: curious  # or bootstrap, passive
    game: sorter       # or hanoi, stacking, DOMAIN.pddl with problem, FILE.py:CLASS
    world: grid        # or ros2_control, grbl
    board: ""          # a file like board.yaml; without one the grid deals random boards
    log: ""            # by default ~/.ros/induction_lab/<namespace>/trials_<world>.jsonl
    seed: 0
    autostart: false   # true explores at once; hardware always waits for cospal_agent/start
    rate: 20.0         # most attempts a second in the grid; 0 for no limit
    max_attempts: 0    # for one call of start; 0 for no limit
