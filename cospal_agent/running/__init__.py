"""Running an agent for real: its trial log, its session, and the thread that a node commands."""
