"""Run OLAM, under a Python that has it: olam_peer.py DOMAIN PROBLEM ATTEMPTS OUTPUT.

After each attempt, a line of JSON gives its CPU time so far, its planner's included, and its action models.
"""

import json
import os
import shutil
import sys

from amlgym.util.util import empty_domain
from olam.modeling.PDDLenv import PDDLEnv
from olam.OLAM import OLAM
from unified_planning.io import PDDLReader
from unified_planning.shortcuts import SequentialSimulator, get_environment


def cpu_seconds():
    return sum(os.times()[:4])


def atom(node):
    return [node.fluent().name, [str(argument) for argument in node.args]]


def main(domain, problem, attempts, output):
    get_environment().credits_stream = None
    simulator = SequentialSimulator(problem=PDDLReader().parse_problem(domain, problem))
    signatures = empty_domain(shutil.copy(domain, "domain.pddl"))
    began, step = cpu_seconds(), PDDLEnv.step
    learner = OLAM(signatures)

    def note():
        nonlocal began
        now = cpu_seconds()
        actions = {
            action.name: {
                "needs": [atom(node) for node in action.preconditions],
                "effects": [[atom(effect.fluent), effect.value.is_true()] for effect in action.effects],
            }
            for action in learner.domain.actions
        }
        print(json.dumps({"seconds": now - began, "actions": actions}), file=output, flush=True)
        began += cpu_seconds() - now

    def noted_step(environment, action):
        note()
        return step(environment, action)

    PDDLEnv.step = noted_step
    learner.run(simulator, max_steps=attempts)
    note()


if __name__ == "__main__":
    with open(sys.argv[4], "w") as file:  # noqa: PTH123
        main(sys.argv[1], sys.argv[2], int(sys.argv[3]), file)
