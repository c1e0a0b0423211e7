"""Small games for the tests."""

from types import MappingProxyType

from cospal_agent.games.pddl import PddlGame

LIFT = """
; Négation, alternatives, quantifiers, a constant, subtypes and conditional effects, with no requirements.
(DEFINE (DOMAIN Lift)
  (:TYPES Guest Staff - Person Floor)
  (:CONSTANTS Lobby - Floor)
  (:PREDICATES (Lift-At ?f - Floor) (At ?p - Person ?f - Floor) (Inside ?p - (either Guest Staff))
               (Private ?f - Floor) (Busy))
  (:FUNCTIONS (total-cost) - number)
  (:ACTION Board :PARAMETERS (?p - Person ?f - Floor)
    :PRECONDITION (AND (At ?p ?f) (Lift-At ?f) (NOT (Inside ?p)))
    :EFFECT (AND (Inside ?p) (increase (total-cost) 1)))
  (:ACTION Go :PARAMETERS (?from ?to - Floor)
    :PRECONDITION (AND (Lift-At ?from) (NOT (= ?from ?to))
                       (IMPLY (Private ?to) (EXISTS (?p - Staff) (Inside ?p))))
    :EFFECT (AND (NOT (Lift-At ?from)) (Lift-At ?to)
                 (FORALL (?p - Person) (WHEN (Inside ?p) (AND (NOT (At ?p ?from)) (At ?p ?to))))))
  (:ACTION Rest :PARAMETERS ()
    :PRECONDITION (OR (Lift-At Lobby) (FORALL (?p - Person) (NOT (Inside ?p))))
    :EFFECT (NOT (Busy)))
  (:ACTION Ring :EFFECT (Busy)))
"""
HOTEL = """
(define (problem hotel) (:domain lift)
  (:objects ann - guest bob - STAFF first roof -floor)
  (:init (lift-at LOBBY) (at ann lobby) (at bob first) (private roof) (= (total-cost) 0))
  (:goal (and (at ann roof) (busy) (not (lift-at lobby))))
  (:metric minimize (total-cost)))
"""
LAMPS = """
(define (domain lamps) (:types lamp) (:predicates (lit ?l - lamp) (blown))
  (:action light :parameters (?l - lamp) :precondition (and (not (lit ?l)) (not (blown)))
    :effect (and (lit ?l) (blown)))
  (:action mend :precondition (blown) :effect (not (blown))))
"""
HOUSE = """
(define (problem house) (:objects hall porch attic - lamp) (:init) (:goal (forall (?l - lamp) (lit ?l))))
"""


def pddl_game(folder, domain=LIFT, problem=HOTEL):
    (folder / "domain.pddl").write_text(domain, encoding="utf-8")
    (folder / "problem.pddl").write_text(problem, encoding="utf-8")
    return PddlGame(folder / "domain.pddl", folder / "problem.pddl")


class Lamps:
    """A user's own game. A lamp that is off can be lit unless the fuse has blown, and that blows it."""

    actions = MappingProxyType({"light": ("lamp",), "mend": ()})
    predicates = MappingProxyType({"lit": ("lamp",), "blown": ()})

    def __init__(self, lamps=("Hall", "porch", "attic")):
        self.lamps = lamps
        self.reshuffle()

    def objects(self):
        return {"lamp": self.lamps}

    def facts(self):
        return [*(("lit", (lamp,)) for lamp in self.lit), *[("blown", ())] * self.blown]

    def attempt(self, action):
        legal = self.blown if action[0] == "mend" else not self.blown and action[1] not in self.lit
        if legal:
            self.lit, self.blown = [*self.lit, *action[1:]], not self.blown
        return legal

    def reshuffle(self):
        self.lit, self.blown = [], False
