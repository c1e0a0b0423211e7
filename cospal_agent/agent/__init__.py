"""Learning and playing games. Nothing here knows any game in particular."""
