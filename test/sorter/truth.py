"""The sorter's true theory written out, for testing what uses a theory apart from what learns one."""

from contextlib import closing

from cospal_agent import Theory, Trial
from cospal_agent.agent.game import Signature
from cospal_agent.agent.rules import Rule
from cospal_agent.agent.schemas import And, Atom, Effect, Exists, Not, Parameter, free_variables
from cospal_agent.agent.storing import theory_to_dict
from cospal_agent.games.sorter.game import SorterGame
from cospal_agent.grid_world import GridWorld
from cospal_agent.running.trial_log import Entry, TrialLog

X1, Y1, Z1, X2, Y2, Z2 = MOVE = tuple(Parameter(f"{axis.upper()}{n}", axis) for n in (1, 2) for axis in "xyz")
NEW = Parameter("A", "orientation")
PIECE, OTHER, TURN = Parameter("P", "entity"), Parameter("Q", "entity"), Parameter("O", "orientation")
ABOVE, NEXT = Parameter("Z3", "z", loose=True), Parameter("Z4", "z", loose=True)


def fact(name, *args):
    return Atom(name, args)


GRASPED, TURNED = fact("position", PIECE, X1, Y1, Z1), fact("orientation", PIECE, TURN)
MATCH, ALIGNED = fact("hole_shape_match", PIECE, OTHER), fact("orientation", OTHER, TURN)
LIFT = (
    GRASPED,
    TURNED,
    fact("inc_z", Z1, ABOVE),
    fact("free_position", X1, Y1, ABOVE),
    Not(fact("is_hole", PIECE)),
)
ONTO = (
    *LIFT,
    fact("inc_z", NEXT, Z2),
    fact("position", OTHER, X2, Y2, NEXT),
    fact("free_position", X2, Y2, Z2),
)
ONTO += (Not(fact("=", PIECE, OTHER)),)
INTO = (
    *LIFT,
    fact("position", OTHER, X2, Y2, Z2),
    fact("inc_z", Z2, NEXT),
    fact("free_position", X2, Y2, NEXT),
)
CLAUSES = [(*ONTO, Not(MATCH)), (*ONTO, Not(ALIGNED)), (*INTO, MATCH, ALIGNED)]
TURNING = (*LIFT, fact("inc_z", NEXT, Z1), fact("position", OTHER, X1, Y1, NEXT), Not(fact("is_hole", OTHER)))
TURNING += (fact("turnable", PIECE, NEW), Not(fact("=", TURN, NEW)))

FILLED = fact("position", OTHER, X2, Y2, Z2)
EFFECTS = {
    "move": [
        Effect(GRASPED, False, GRASPED, (PIECE,)),
        Effect(fact("position", PIECE, X2, Y2, Z2), True, GRASPED, (PIECE,)),
        Effect(fact("free_position", X1, Y1, Z1), True, Not(fact("=", Z1, 0))),
        Effect(fact("free_position", X2, Y2, Z2), False),
        Effect(FILLED, False, FILLED, (OTHER,)),
        Effect(
            fact("position", OTHER, X1, Y1, Z1),
            True,
            And((fact("hole_at", OTHER, X1, Y1), fact("=", Z1, 0))),
            (OTHER,),
        ),
    ],
    "turn": [
        Effect(TURNED, False, And((GRASPED, TURNED)), (PIECE, TURN)),
        Effect(fact("orientation", PIECE, NEW), True, GRASPED, (PIECE,)),
    ],
}
HIDING = [
    Effect(atom, False, And((FILLED, atom)), tuple(free_variables(atom)))
    for atom in (fact("is_hole", OTHER), ALIGNED, MATCH)
]


class Believer:
    """A learner that holds these clauses of `move`, and learns nothing."""

    def __init__(self, game, clauses=CLAUSES, turns=True):
        self.game, signature = game, Signature(game)
        rules, effects = [], EFFECTS
        if not game.turning:  # with the paper's facts, a filled hole is gone
            turns, effects = False, {"move": [*EFFECTS["move"][:5], *HIDING]}
        for action, parts in [*(("move", clause) for clause in clauses), *[("turn", TURNING)] * turns]:
            own = [v for v in free_variables(And(parts)) if v not in signature.parameters(action)]
            rules.append(Rule(action, Exists(tuple(own), And(parts)), signature))
        self.theory = Theory(signature, rules, effects)

    def attempt(self, action):
        before = self.theory.signature.observe(self.game)
        self.theory.signature.trials.append(trial := Trial(action, self.game.attempt(action), before))
        return trial


def each_with(*conditions, clauses=CLAUSES):
    return [(*clause, *conditions) for clause in clauses]


def write_true_log(path):
    """A trial log whose stored theory is the true one."""
    board = (game := SorterGame(GridWorld())).table.board
    game.attempt(action := ("move", *min(game.table.legal_moves())))
    with closing(TrialLog(path, "grid")) as log:
        log.append(Entry(action, True, board, game.table.board, theory=theory_to_dict(Believer(game).theory)))
    return path
