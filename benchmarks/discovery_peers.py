"""The methods that discovery is measured against. Each gives a cluster to every second of some series.

ClaSP has many dependencies, so it runs under a Python of its own, as
`PYTHON benchmarks/discovery_peers.py SERIES.npy CLUSTERS.npy SEGMENTS`.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

WINDOW = 20  # seconds of the statistics that k-means is given


def k_means(series: np.ndarray, count: int) -> np.ndarray:
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import scale

    padded = np.pad(series, ((WINDOW // 2, WINDOW // 2 - 1), (0, 0)), "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, WINDOW, axis=0)
    statistics = scale(np.hstack([windows.mean(axis=2), windows.std(axis=2)]))
    return KMeans(count, n_init=5, random_state=0).fit_predict(statistics)


def hmm(series: np.ndarray, count: int) -> np.ndarray:
    """With full covariances and sticky states, started from k-means."""
    from hmmlearn.hmm import GaussianHMM

    model, start = GaussianHMM(count, "full", init_params="sc", n_iter=20), k_means(series, count)
    model.means_ = np.array([series[start == state].mean(axis=0) for state in range(count)])
    model.transmat_ = 0.98 * np.eye(count) + 0.02 / count
    return model.fit(series).predict(series)


def clasp(series: np.ndarray, segments: int, python: str) -> np.ndarray:
    """It is told the number of segments, since by itself it finds no change in these series."""
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "series.npy"), Path(folder, "clusters.npy")
        np.save(given, series)
        subprocess.run([python, __file__, given, found, str(segments)], check=True)
        return np.load(found)


if __name__ == "__main__":
    from claspy.segmentation import BinaryClaSPSegmentation
    from claspy.state_detection import AgglomerativeCLaPDetection

    given = np.load(sys.argv[1])
    changes = BinaryClaSPSegmentation(int(sys.argv[3]), window_size=5, validation=None, n_jobs=1).fit_predict(
        given
    )
    np.save(sys.argv[2], AgglomerativeCLaPDetection(5, n_jobs=1).fit_predict(given, changes))
