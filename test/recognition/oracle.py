"""Every cost, recomputed from `show --json` and docs/reference/models.md. It imports nothing of ours."""

import cmath
import itertools
import math
from functools import cache

NAN = math.nan


def cost(shown, behaviour, string):
    """The bits of a window of positions, of tokens, or of indexes into a plain alphabet."""
    for combined in shown["combined"]:
        if combined["name"] == behaviour:
            bits = [cost(shown, member, string) for member in combined["members"]]
            choice = math.log2(len(bits))
            return min(bits) + choice if combined["connective"] == "or" else max(bits) - choice
    value = {"motion": motion, "tokens": tokens, "symbols": plain}[shown["input"]](shown, string)

    @cache
    def symbol(name, subject, t):
        measure = shown["measures"][name]
        number = value(measure["quantity"], measure["scale"], subject, t) if t >= 0 else NAN
        if number != number:
            return None
        return sum(number > cut + 1e-9 for cut in measure["cuts"]) if "cuts" in measure else int(number)

    own, n = shown["behaviours"][behaviour], len(string)
    total = own["prior"] + own["rate"] * n / math.sqrt(n)
    for machine in shown["shared"] + own["machines"]:
        for subject in shown["roles"][machine["role"]]:
            for t in [n - 1] if machine["final"] else range(n):
                arc = [symbol(name, subject, t - 1) for name in machine["state"]]
                arc.append(symbol(machine["reads"], subject, t))
                if None not in arc:
                    bits = machine["bits"]
                    for index in arc:
                        bits = bits[index]
                    total += bits if machine["final"] else bits / math.sqrt(n)
    return total


def over(a, b):
    return a / b if b else NAN


def extreme(pick, numbers):
    return pick((number for number in numbers if number == number), default=NAN)


def angle(to, since):
    return math.degrees(cmath.phase(to / since)) if to and since else NAN


def motion(shown, track):
    robots = range(len(track[0]))
    left, near, right, far = shown["walls"]
    decimals = 4 - math.floor(math.log10(max(right - left, far - near)))
    track = [[[round(number, decimals) for number in place] for place in reading] for reading in track]

    def at(robot, t):
        return complex(*track[max(t, 0)][robot])

    def velocity(robot, t, k):
        return over(5 * (at(robot, t) - at(robot, t - k)), min(k, max(t, 0)))

    def inside(corners, p):
        edges = zip(corners, corners[1:] + corners[:1], strict=True)
        return abs(sum(angle(complex(*b) - p, complex(*a) - p) for a, b in edges)) > 180

    @cache
    def value(quantity, k, a, t):
        b = min((r for r in robots if r != a), key=lambda r: abs(at(r, t) - at(a, t)), default=a)
        p, v, w, span = at(a, t), velocity(a, t, k), velocity(b, t, k), range(max(t - k + 1, 0), t + 1)
        gap, old_gap, old_v = at(b, t) - p, at(b, t - k) - at(a, t - k), velocity(a, t - k, k)
        return {
            "speed": lambda: abs(v),
            "path_speed": lambda: over(sum(abs(velocity(a, u, 1)) for u in span if u), min(k, t)),
            "top_speed": lambda: extreme(max, (abs(velocity(a, u, 1)) for u in span)),
            "lowest_speed": lambda: extreme(min, (abs(velocity(a, u, 3)) for u in span)),
            "straightness": lambda: over(abs(v), value("path_speed", k, a, t)),
            "steadiness": lambda: over(value("path_speed", k, a, t), value("top_speed", k, a, t)),
            "acceleration": lambda: abs(v - old_v) * 5 / k,
            "speeding_up": lambda: (abs(v) - abs(old_v)) * 5 / k,
            "turning": lambda: abs(angle(v, old_v)),
            "turning_left": lambda: angle(v, old_v),
            "x": lambda: p.real,
            "y": lambda: p.imag,
            "x_velocity": lambda: v.real,
            "y_velocity": lambda: v.imag if t else NAN,
            "slant": lambda: abs(angle(complex(abs(v.real), v.imag), 1)),
            "wall": lambda: min(p.real - left, right - p.real, p.imag - near, far - p.imag),
            "zone": lambda: next(
                (n for n, z in enumerate(shown["room"]["zones"].values(), 1) if inside(z, p)), 0
            ),
            "distance": lambda: abs(gap),
            "least_distance": lambda: min(value("distance", 0, a, u) for u in span),
            "greatest_distance": lambda: max(value("distance", 0, a, u) for u in span),
            "closing": lambda: over(5 * (abs(old_gap) - abs(gap)), min(k, t)),
            "approach": lambda: over((v * old_gap.conjugate()).real, abs(old_gap)),
            "sideways": lambda: over(abs((v * gap.conjugate()).imag), abs(gap)),
            "bearing": lambda: abs(angle(v, gap)),
            "alignment": lambda: abs(angle(v, w)),
            "relative_speed": lambda: abs(v - w),
            "circling": lambda: over(5 * abs(angle(gap, old_gap)), min(k, t)),
            "faster": lambda: value("path_speed", k, a, t) - value("path_speed", k, b, t),
            "share": lambda: over(
                value("path_speed", k, a, t), sum(value("path_speed", k, r, t) for r in (a, b))
            ),
            "copying": lambda: (
                value("relative_speed", 3, a, t) - abs(velocity(a, t, 3) - velocity(b, t - k, 3))
            ),
            "other_speed": lambda: abs(w),
            "other_bearing": lambda: abs(angle(w, -gap)),
            "trailing": lambda: abs(gap) - abs(at(b, t - k) - p),
            "spread": lambda: abs(p - sum(at(r, t) for r in robots) / len(robots)),
        }[quantity]()

    return value


def tokens(shown, string):
    room = shown["room"]
    count, sizes = len(room["robots"]), (room["columns"], room["rows"])

    def section(robot, t):
        return string[max(t, 0)] // math.prod(sizes) ** (count - 1 - robot) % math.prod(sizes)

    def cell(robot, axis, t):
        return divmod(section(robot, t), sizes[0])[1 - axis]

    @cache
    def crossings(robot, axis, t):
        """The readings at which it crossed, the newest first."""
        return [u for u in range(t, max(0, t - 150), -1) if cell(robot, axis, u) != cell(robot, axis, u - 1)]

    def since(t, *times):
        return t - max(times) if times else NAN

    def waited(t, *times):
        return since(t, *times) if times or t < 14 else min(t, 150)

    def way(robot, axis, t):
        for u in crossings(robot, axis, t):
            return 1 if cell(robot, axis, u) > cell(robot, axis, u - 1) else -1
        return 1 if 2 * cell(robot, axis, t) >= sizes[axis] else -1

    def value(quantity, k, subject, t):
        (a, axis), b = divmod(subject, 2), (subject // 2 + 1) % count
        own, across = crossings(a, axis, t), crossings(a, 1 - axis, t)
        theirs, here, step = crossings(b, 0, t) + crossings(b, 1, t), cell(a, axis, t), way(a, axis, t)
        lead, span = cell(b, axis, t - k) - here, range(max(t - k, 0) + 1, t + 1)
        before_turn = [u for u in own if across and u < across[0]]
        return {
            "crossing": lambda: (1 + (step == way(a, axis, t - 1))) * (t in own) if t else NAN,
            "wait": lambda: waited(t, *own),
            "stay": lambda: own[0] - own[1] if own[1:] else NAN,
            "rest": lambda: waited(t, *own, *across),
            "last": lambda: max(own, default=0) > max(across, default=0) if own or across else NAN,
            "pace": lambda: (t - across[0]) / (across[0] - before_turn[0]) if before_turn else NAN,
            "moves": lambda: sum(u in own or u in across for u in span) if t >= 14 else NAN,
            "ahead": lambda: min(2, sizes[axis] - 1 - here if step > 0 else here),
            "aside": lambda: value("ahead", k, subject ^ 1, t),
            "section": lambda: section(a, t),
            "heading": lambda: step > 0,
            "lead": lambda: 1 + step * ((lead > 0) - (lead < 0)),
            "side": lambda: value("lead", k, subject ^ 1, t),
            "other_section": lambda: section(b, t),
            "other_wait": lambda: value("wait", k, 2 * b + axis, t),
            "quiet": lambda: waited(t, *own, *across, *theirs),
            "latest": lambda: (
                2 + value("last", k, 2 * b + axis, t)
                if max(theirs, default=0) > max(own + across, default=0)
                else value("last", k, subject, t)
            ),
            "apart": lambda: min(3, sum(abs(cell(a, x, t) - cell(b, x, t)) for x in (0, 1))),
            "together": lambda: over(sum(section(a, u) == section(b, u) for u in span), len(span)),
        }[quantity]()

    return value


def plain(shown, string):
    def value(quantity, k, subject, t):
        past = string[max(0, t - 100) : t + 1]
        runs = [(symbol, len(list(run))) for symbol, run in itertools.groupby(past)]
        if quantity in ("symbol", "change", "stay"):
            known = string[t] if string[t] < len(shown["symbols"]) else NAN
            return {"symbol": known, "change": runs[-1][1] == 1 if t else NAN, "stay": runs[-1][1]}[quantity]
        gram = past[-k:] if quantity == "symbols" else [symbol for symbol, _ in runs[-k:]]
        grams, changed = shown["grams"][f"{quantity} {k}"], t and runs[-1][1] == 1
        return grams.index(gram) if gram in grams and (changed or quantity == "symbols") else NAN

    return value
