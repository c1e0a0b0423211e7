"""Nodes that are served in the background, for a program whose main thread drives the arm."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node


@contextmanager
def spinning(*nodes: Node) -> Iterator[None]:
    executor, done = SingleThreadedExecutor(context=nodes[0].context), threading.Event()
    for node in nodes:
        executor.add_node(node)

    def spin() -> None:
        while not done.is_set():
            executor.spin_once(timeout_sec=0.25)

    (spinner := threading.Thread(target=spin)).start()
    try:
        yield
    finally:
        done.set()
        executor.wake()
        spinner.join()
        executor.shutdown()
