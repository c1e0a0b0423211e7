"""Strings to measures, and measures to symbols. Tracks, a room's tokens and plain symbols are the sources."""
