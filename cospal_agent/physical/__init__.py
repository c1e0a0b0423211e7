"""The public names for adding an arm. They are defined in `cospal_agent.robot`."""
