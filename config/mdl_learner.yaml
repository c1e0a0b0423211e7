# Parameters of the mdl_learner node, with their defaults. The key matches the node in any namespace.
# The state folder is ~/.ros/induction_lab/<namespace>, or the same under $ROS_HOME.
/**/mdl_learner:
  ros__parameters:
    # The model that is loaded at start, and that mdl_learner/learn saves to.
    # Learn adds to a model that you put here, and keeps a copy of the original.
    # Empty: model.json in the state folder.
    model: ""

    # Where labelled windows are stored as they arrive. The commands read this file as DATA.
    # Empty: windows.jsonl in the state folder.
    windows: ""

    # A YAML file with the room's size, grid and robots; the same as sensor_bridge's.
    # Empty: 4 m by 3 m, four sections, two robots.
    room: ""

    # weighted, or paper for the paper's own code. A model that you give the node keeps its own method.
    method: weighted

    # Seconds without a token that end a window and make the result unknown.
    token_timeout: 1.0
