"""Learning behaviours from windows, and recognising them: offline, live, and with reasons."""

from mdl_learner.recognition.alphabet import symbol_name
from mdl_learner.recognition.classification import Classification, Explanation, classify, explain
from mdl_learner.recognition.concept import Concept, Prototype, Reason, is_good_example
from mdl_learner.recognition.discovery import Discovery, Group, Stretch, discover, find_groups
from mdl_learner.recognition.dot import to_dot
from mdl_learner.recognition.evaluation import Evaluation, Outcome, cross_validate, evaluate
from mdl_learner.recognition.graph import Arc, Graph, State
from mdl_learner.recognition.live import Recogniser, Verdict
from mdl_learner.recognition.model import Model, combine, learn
from mdl_learner.recognition.naming import rename
from mdl_learner.recognition.segmentation import Segment, segment, segment_runs
from mdl_learner.recordings import UNKNOWN, Alphabet

__all__ = [
    "UNKNOWN",
    "Alphabet",
    "Arc",
    "Classification",
    "Concept",
    "Discovery",
    "Evaluation",
    "Explanation",
    "Graph",
    "Group",
    "Model",
    "Outcome",
    "Prototype",
    "Reason",
    "Recogniser",
    "Segment",
    "State",
    "Stretch",
    "Verdict",
    "classify",
    "combine",
    "cross_validate",
    "discover",
    "evaluate",
    "explain",
    "find_groups",
    "is_good_example",
    "learn",
    "rename",
    "segment",
    "segment_runs",
    "symbol_name",
    "to_dot",
]
