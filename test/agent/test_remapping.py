import networkx as nx

from cospal_agent.games.sorter.board import Board, Piece
from cospal_agent.games.sorter.world_game import MODES
from cospal_agent.ilp.clauses import Call, Literal, Variable, head_variables
from cospal_agent.ilp.task import read_bias
from cospal_agent.theory import Rule
from cospal_agent.view import View

BIAS = read_bias(MODES)
X1, Y1, Z1, X2, Y2, Z2 = head_variables(BIAS.head)
BELOW = Variable("z", 0, Call("inc_z", (None, Z2)))
GRASPED, SUPPORT = Call("position", (None, X1, Y1, Z1)), Call("position", (None, X2, Y2, BELOW))
PAPERS_EXAMPLE = Rule((Literal(GRASPED), Literal(SUPPORT)), BIAS)


def test_the_papers_example_becomes_move_a_b():
    assert PAPERS_EXAMPLE.percepts() == ("A", "B")


def test_the_graph_leads_from_the_head_to_the_percepts():
    graph = PAPERS_EXAMPLE.graph()
    assert [graph.nodes[node]["label"] for node in nx.shortest_path(graph, "Z2", "B")] == [
        *("Z2", "inc_z", "Z3", "position", "B")
    ]
    assert {node for node, percept in graph.nodes(data="percept") if percept} == {"A", "B"}


def test_percepts_map_back_to_a_move():
    view = View.of(Board(pieces=(Piece("square", (0, 1, 1)), Piece("square", (2, 5, 1)))))
    at = {args[1:]: args[0] for name, args in view.facts if name == "position"}
    remapping = PAPERS_EXAMPLE.remapping
    assert remapping.action({"A": at[0, 1, 1], "B": at[2, 5, 1]}, view.index) == (0, 1, 1, 2, 5, 2)
    assert remapping.action({"A": "nothing", "B": at[2, 5, 1]}, view.index) is None


def test_orientations_name_no_cell_and_are_no_percepts():
    turns = [
        Variable("orientation", 1, Call("orientation", (Variable("entity", 0, c), None)))
        for c in (GRASPED, SUPPORT)
    ]
    rule = Rule((Literal(Call("=", tuple(turns))),), BIAS)
    assert rule.percepts() == ("A", "C")
    assert "position(A, X1, Y1, Z1)" in rule.prolog
    assert "position(C, X2, Y2, Z3)" in rule.prolog


def test_arguments_that_cannot_be_recovered_stay():
    assert set(Rule((Literal(GRASPED),), BIAS).percepts()) == {"A", "X2", "Y2", "Z2"}
