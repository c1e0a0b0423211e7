"""The paper's search beside its brute-force oracle, and on 5 and 50 minutes of the simulated room."""

import json
import sys
import time

from benchmarks.common import print_table, run
from lab_common.room import Room
from mdl_learner.paper.sample import Sample
from mdl_learner.paper.search import induce
from sensor_bridge.simulation.recording import record
from test.paper import oracle


def one_slice(readings: int, seed: int = 0) -> list[list[int]]:
    (stretch,) = record(Room(), [("chasing", readings)], seed=seed)
    return [stretch.tokens.tolist()]


def measure(readings: int) -> dict[str, float]:
    strings = one_slice(readings)
    induce(["ab"])  # load the compiled code
    start = time.process_time()
    machine = induce(strings, 16)
    seconds = time.process_time() - start
    sample = Sample(strings, 16)
    return {
        "seconds": seconds,
        "states": len(machine.states),
        "bits": machine.size(16) + sum(map(machine.cost, strings)),
        "plain": sample.total(sample.symbol_machine()),
    }


def against_oracle(readings: int) -> list[object]:
    ours, strings = measure(readings), one_slice(readings)
    start = time.process_time()
    bits = oracle.total(oracle.search(strings, 16), strings, 16)
    seconds = time.process_time() - start
    speed = f"{seconds / ours['seconds']:.0f}x"
    return [
        readings,
        f"{seconds:.1f} s",
        f"{ours['seconds']:.3f} s",
        speed,
        f"{bits:.2f}",
        f"{ours['bits']:.2f}",
    ]


def at_size(minutes: int) -> list[object]:
    process = run(sys.executable, "-m", "benchmarks.paper", minutes * 300)
    result = json.loads(process.output)
    return [
        f"{minutes} min",
        f"{result['seconds']:.1f} s",
        f"{process.megabytes:.0f} MB",
        result["states"],
        f"{result['bits']:.0f}",
        f"{result['plain']:.0f}",
    ]


def main() -> None:
    if len(sys.argv) > 1:
        print(json.dumps(measure(int(sys.argv[1]))))
        return
    print_table(
        ["Slice", "Search", "Peak memory", "States", "Total bits", "One state for each symbol"],
        map(at_size, (5, 50)),
    )
    print_table(
        ["Readings", "Oracle", "Search", "Speed", "Oracle's bits", "Search's bits"], [against_oracle(100)]
    )


if __name__ == "__main__":
    main()
