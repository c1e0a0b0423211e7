"""The learners that recognition is measured against, and ours, behind one interface.

`python -m benchmarks.recognition_peers NAME TRAIN.tsv [TEST.tsv]` runs one in a process of its own, so
that its memory can be measured, and prints its accuracy and its CPU seconds without imports or reading.
"""

import json
import logging
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from lab_common.room import Room
from mdl_learner import recognition
from mdl_learner.recordings import Window, read

SYMBOLS = 16
UNSEEN = 1e-4  # the probability of a step that Alergia's automaton lacks

Classifier = Callable[[Sequence[np.ndarray]], Sequence[str]]
Learner = Callable[[Sequence[Window]], Classifier]


def by_label(windows: Sequence[Window]) -> dict[str, list[np.ndarray]]:
    return {
        label: [window.symbols for window in windows if window.label == label]
        for label in sorted({str(window.label) for window in windows})
    }


def likeliest(scorers: dict[str, Callable[[np.ndarray], float]]) -> Classifier:
    return lambda strings: [max(scorers, key=lambda label: scorers[label](string)) for string in strings]


def markov_bits(windows: Sequence[Window]) -> tuple[list[str], np.ndarray]:
    """The labels, and the cost of each step shaped (symbol, next symbol, label)."""
    groups = by_label(windows)
    counts = np.full((SYMBOLS, SYMBOLS, len(groups)), 0.1)
    for column, strings in enumerate(groups.values()):
        for string in strings:
            np.add.at(counts, (string[:-1], string[1:], column), 1)
    return list(groups), -np.log2(counts / counts.sum(axis=1, keepdims=True))


def ngram() -> Learner:
    def learn(windows: Sequence[Window]) -> Classifier:
        labels, bits = markov_bits(windows)
        return lambda strings: [labels[bits[s[:-1], s[1:]].sum(axis=0).argmin()] for s in strings]

    return learn


def logistic() -> Learner:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    def grams(string: np.ndarray) -> dict[str, float]:
        text = "".join(chr(ord("a") + symbol) for symbol in string.tolist())
        counts = Counter(text[i : i + n] for n in (1, 2, 3) for i in range(len(text) - n + 1))
        return {gram: count**0.5 for gram, count in counts.items()}

    def learn(windows: Sequence[Window]) -> Classifier:
        pieces = [
            (grams(window.symbols[start : start + 150]), window.label)
            for window in windows
            for start in range(0, max(1, len(window.symbols) - 149), 25)
        ]
        pipeline = make_pipeline(DictVectorizer(), LogisticRegression(C=0.3, max_iter=1000))
        pipeline.fit(*map(list, zip(*pieces, strict=True)))
        return lambda strings: pipeline.predict([grams(string) for string in strings])

    return learn


def hmm() -> Learner:
    from hmmlearn.hmm import CategoricalHMM

    logging.getLogger("hmmlearn").setLevel(logging.ERROR)

    def scorer(strings: list[np.ndarray]) -> Callable[[np.ndarray], float]:
        priors = dict.fromkeys(("startprob_prior", "transmat_prior", "emissionprob_prior"), 1.05)
        model = CategoricalHMM(
            SYMBOLS, n_features=SYMBOLS, init_params="", implementation="scaling", **priors
        )
        model.startprob_ = np.full(SYMBOLS, 1 / SYMBOLS)  # a random start learns far less than this one
        model.transmat_ = model.emissionprob_ = 0.9 * np.eye(SYMBOLS) + 0.1 / SYMBOLS
        model.fit(np.concatenate(strings)[:, None], [len(string) for string in strings])
        return lambda string: model.score(string[:, None])

    return lambda windows: likeliest({label: scorer(strings) for label, strings in by_label(windows).items()})


def alergia() -> Learner:
    from aalpy.learning_algs import run_Alergia

    sys.setrecursionlimit(100_000)  # it recurses along each string

    def scorer(strings: list[np.ndarray]) -> Callable[[np.ndarray], float]:
        chain = run_Alergia([["start", *string.tolist()] for string in strings], "mc", eps=0.05)
        steps = {state: {to.output: (to, p) for to, p in state.transitions} for state in chain.states}
        resume = {state.output: state for state in reversed(chain.states)}

        def score(string: np.ndarray) -> float:
            state, chances = chain.initial_state, []
            for symbol in string.tolist():
                state, chance = steps[state].get(symbol) or (resume.get(symbol, state), UNSEEN)
                chances.append(chance)
            return np.log(chances).sum()

        return score

    return lambda windows: likeliest({label: scorer(strings) for label, strings in by_label(windows).items()})


def ours(method: str) -> Learner:
    def learn(windows: Sequence[Window]) -> Classifier:
        model = recognition.learn(windows, Room(), method)
        return lambda strings: [answer.behaviour for answer in recognition.classify(model, strings)]

    return learn


LEARNERS: dict[str, Callable[[], Learner]] = {
    "Ours": partial(ours, "weighted"),
    "n-gram": ngram,
    "Logistic regression": logistic,
    "hmmlearn": hmm,
    "AALpy": alergia,
    "Ours, `--method paper`": partial(ours, "paper"),
}


def markov_filter(bits: np.ndarray, tokens: np.ndarray, switch: float) -> np.ndarray:
    """The likeliest label at each reading, given the readings so far."""
    belief = np.ones(bits.shape[-1]) / bits.shape[-1]
    answers = [0]
    for before, after in pairwise(tokens.tolist()):
        belief = ((1 - switch) * belief + switch / len(belief)) * np.exp2(-bits[before, after])
        belief /= belief.sum()
        answers.append(belief.argmax())
    return np.array(answers)


def main(name: str, train: str, test: str | None = None) -> None:
    learn, windows = LEARNERS[name](), read(train).labelled
    began = time.process_time()
    classify = learn(windows)
    result = {"learning": time.process_time() - began}
    if test:
        windows = read(test).labelled
        began = time.process_time()
        answers = classify([window.symbols for window in windows])
        result["classifying"] = time.process_time() - began
        result["accuracy"] = np.mean([a == w.label for a, w in zip(answers, windows, strict=True)])
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
