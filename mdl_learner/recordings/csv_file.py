"""CSV with a header: tokens or positions, with times, labels and recordings."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from mdl_learner.recordings.options import Progress, ReadOptions
from mdl_learner.recordings.stream import Marks, Stream


def read_csv(path: Path, options: ReadOptions, progress: Progress) -> Stream:
    text = pa.dictionary(pa.int32(), pa.string())
    types = dict.fromkeys(("token", "label", "recording"), text)
    table = pa.csv.read_csv(path, convert_options=pa.csv.ConvertOptions(column_types=types)).combine_chunks()

    def marks(name: str) -> Marks:
        if name not in table.column_names:
            return []
        column = table[name].chunk(0)
        starts = np.flatnonzero(np.diff(column.indices.to_numpy(), prepend=-1))
        return list(zip(starts.tolist(), column.take(starts).to_pylist(), strict=True))

    tokens = table["token"].chunk(0)
    return Stream(
        str(path),
        tokens.indices.to_numpy(),
        tokens.dictionary.to_pylist(),
        lambda reading: f"line {reading + 2}",
        marks("label"),
        marks("recording"),
    )
