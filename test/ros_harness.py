"""Start nodes as processes, and talk to them over real topics."""

import secrets
import signal
import subprocess
import sys
import time

import rclpy
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import Trigger

from lab_common.node import STREAM

PATIENCE = 60  # seconds; only a failing test waits this long


class Process(subprocess.Popen):
    def __init__(self, command, log, **options):
        self.log = log
        with log.open("w") as file:
            super().__init__(command, stdout=file, stderr=subprocess.STDOUT, **options)

    @property
    def output(self):
        return self.log.read_text()

    def stop(self, number=signal.SIGINT):
        """Signal the node, and check that it ends cleanly."""
        self.send_signal(number)
        assert self.wait(PATIENCE) == 0, self.output
        assert "Traceback" not in self.output, self.output


class Harness:
    def __init__(self, folder):
        self.folder = folder
        self.namespace = f"/test_{secrets.token_hex(4)}"
        self.context = rclpy.Context()
        rclpy.init(args=[], context=self.context)
        self.node = rclpy.create_node("harness", namespace=self.namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.processes = []
        self.health = {}  # the newest DiagnosticStatus by name, less the namespace: "sensor_bridge: sensor_1"
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_health, 100)

    def start(self, module, parameters=None, namespace=None, prefix=(), **options):
        """Run `python -m module` as a node. `prefix` is a command to run it under."""
        stem = self.folder / f"{module}_{len(self.processes)}"
        arguments = ["--ros-args", "-r", f"__ns:={namespace or self.namespace}"]
        if parameters:
            values = {k: str(v) if hasattr(v, "__fspath__") else v for k, v in parameters.items()}
            file = stem.with_name(f"{stem.name}.yaml")
            file.write_text(yaml.safe_dump({"/**": {"ros__parameters": values}}))
            arguments += ["--params-file", str(file)]
        command = [*prefix, sys.executable, "-m", module, *arguments]
        self.processes.append(Process(command, stem.with_name(f"{stem.name}.log"), **options))
        return self.processes[-1]

    def listen(self, kind, topic, qos=STREAM):
        """A list that fills with the topic's messages while `wait` or `spin` runs."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def publisher(self, kind, topic, qos=STREAM, subscribers=1):
        publisher = self.node.create_publisher(kind, topic, qos)
        self.wait(lambda: publisher.get_subscription_count() >= subscribers, f"a subscriber to {topic}")
        return publisher

    def trigger(self, service):
        client = self.node.create_client(Trigger, service)
        self.wait(client.service_is_ready, service)
        future = client.call_async(Trigger.Request())
        self.wait(future.done, f"a reply from {service}")
        self.node.destroy_client(client)
        return future.result()

    def says(self, name, text):
        """Wait until the status `name` on /diagnostics holds `text`, and return it."""
        self.wait(lambda: name in self.health and text in self.health[name].message, f"{name}: {text}")
        return self.health[name]

    def wait(self, condition, what="the condition", timeout=PATIENCE):
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            if time.monotonic() > deadline:
                health = {name: status.message for name, status in self.health.items()}
                logs = "\n".join(process.output[-3000:] for process in self.processes)
                raise AssertionError(f"timed out waiting for {what}\n{health}\n{logs}")
            self.executor.spin_once(timeout_sec=0.02)
        return result

    def spin(self, seconds):
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > end, timeout=seconds + PATIENCE)

    def close(self):
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        self.executor.shutdown()
        self.node.destroy_node()
        rclpy.shutdown(context=self.context)

    def _on_health(self, message):
        for status in message.status:
            if status.name.startswith(f"{self.namespace}/"):
                self.health[status.name.removeprefix(f"{self.namespace}/")] = status
