"""The paper's search by brute force, with none of the product's code. A machine is (arcs, finals)."""

from collections import Counter
from itertools import combinations
from math import inf, log2


def states_of(machine):
    arcs, finals = machine
    return sorted({0, *finals, *(a[0] for a in arcs), *(a[2] for a in arcs)})


def total(machine, strings, alphabet_size):
    arcs, finals = machine
    state_bits = log2(len(states_of(machine)))
    bits = len(arcs) * (2 * state_bits + log2(alphabet_size + 1)) + (1 + len(finals)) * state_bits
    degree = Counter(source for source, _, _ in arcs)
    targets = {}
    for source, symbol, target in arcs:
        targets.setdefault((source, symbol), []).append(target)
    for string in strings:
        costs = {0: 0.0}
        for symbol in string:
            before, costs = costs, {}
            for state, cost in before.items():
                for target in targets.get((state, symbol), ()):
                    costs[target] = min(costs.get(target, inf), cost + log2(degree[state]))
        bits += min((cost for state, cost in costs.items() if state in finals), default=inf)
    return bits


def renamed(machine, names):
    arcs, finals = machine
    return {(names.get(s, s), a, names.get(t, t)) for s, a, t in arcs}, {names.get(f, f) for f in finals}


def prefix_tree(strings):
    number, arcs = {(): 0}, set()
    for string in map(tuple, strings):
        for i, symbol in enumerate(string):
            arcs.add((number[string[:i]], symbol, number.setdefault(string[: i + 1], len(number))))
    return arcs, {number[tuple(string)] for string in strings}


def symbol_machine(strings):
    tree, first = prefix_tree(strings), {}
    entering = sorted((target, symbol) for _, symbol, target in tree[0])
    return renamed(tree, {target: first.setdefault(symbol, len(first) + 1) for target, symbol in entering})


def best_merge(machine, strings, alphabet_size):
    """The machine after the merge that lowers the total most, or None."""

    def reads(state):
        return {a for _, a, t in machine[0] if t == state}, {a for s, a, _ in machine[0] if s == state}

    now = total(machine, strings, alphabet_size)
    options = []
    for p, q in combinations(states_of(machine), 2):
        change = total(renamed(machine, {q: p}), strings, alphabet_size) - now
        if change < -1e-7:
            options.append((round(change, 6), reads(p) != reads(q), q - p, p, q))
    return renamed(machine, {min(options)[4]: min(options)[3]}) if options else None


def search(strings, alphabet_size):
    ends = []
    for machine in (prefix_tree(strings), symbol_machine(strings)):
        while better := best_merge(machine, strings, alphabet_size):
            machine = better
        ends.append(machine)
    return min(ends, key=lambda machine: total(machine, strings, alphabet_size))
