"""An environment that keeps ROS and Gazebo on this machine, and apart from a lab that is running on it."""

import os
import secrets
from pathlib import Path

# Each ROS domain takes 250 UDP ports from 7400; these stay below Linux's ephemeral range.
DOMAINS = range(20, 100)


def private_network() -> dict[str, str]:
    """Variables for a loopback-only ROS domain that nothing on this machine is using."""
    sockets = Path("/proc/net/udp").read_text().splitlines()[1:]
    busy = {(int(line.split()[1].rpartition(":")[2], 16) - 7400) // 250 for line in sockets}
    return {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
        "ROS_DOMAIN_ID": str(secrets.choice([domain for domain in DOMAINS if domain not in busy])),
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": f"induction_lab_{os.getpid()}",
    }
