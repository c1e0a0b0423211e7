"""Pictures of automata and of tracks."""
