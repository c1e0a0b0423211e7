"""A call in a process of its own, so that it neither stalls recognition nor leaves memory behind."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from lab_common.errors import InputError, describe

T = TypeVar("T")


class Job(Generic[T]):
    """`call` must be picklable. `finish` gets what it returns, in a thread of the node's."""

    def __init__(self, call: Callable[[], Any], finish: Callable[[Any], T]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the node, which ends this process itself
        )
        waiter = ThreadPoolExecutor(1)
        self._future = waiter.submit(lambda: finish(self._await(call)))
        waiter.shutdown(wait=False)

    def done(self) -> bool:
        return self._future.done()

    def result(self) -> T:
        """Raises InputError if the call failed."""
        return self._future.result()

    def cancel(self) -> None:
        self._process.kill()
        self._future.exception()

    def _await(self, call: Callable[[], Any]) -> Any:
        output, _ = self._process.communicate(pickle.dumps(call))
        if self._process.returncode:
            raise InputError(f"its process ended with status {self._process.returncode}; see the log")
        if isinstance(result := pickle.loads(output), InputError):
            raise result
        return result


def main() -> None:
    os.nice(5)
    try:
        result = pickle.load(sys.stdin.buffer)()
    except (InputError, OSError) as error:
        result = InputError(describe(error))
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    main()
