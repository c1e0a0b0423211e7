"""Recordings of the room (bags, CSV, TSV and the node's stored windows), cut into windows."""

from mdl_learner.recordings.dataset import RATE, Alphabet, DataSet, Window
from mdl_learner.recordings.labels import UNKNOWN, behaviour_key
from mdl_learner.recordings.options import ReadOptions
from mdl_learner.recordings.reader import read

__all__ = ["RATE", "UNKNOWN", "Alphabet", "DataSet", "ReadOptions", "Window", "behaviour_key", "read"]
