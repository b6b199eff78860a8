"""Run a Ray cluster of two nodes on loopback, until standard input closes. A line on it kills the second."""

import sys
from unittest.mock import patch

from ray._private import ray_constants
from ray._private.node import Node
from ray.cluster_utils import Cluster

# Otherwise Ray looks up the route to a public DNS server.
assert not ray_constants.ENABLE_RAY_CLUSTER
NODE = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "include_log_monitor": False}
NOTICE_DEATH_SOON = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}

cluster = Cluster(enable_token_auth=False)
# Even with the dashboard and usage reporting off, this server asks cloud metadata addresses where it runs.
with patch.object(Node, "start_api_server"):
    cluster.add_node(**NODE, include_dashboard=False, no_monitor=True, _system_config=NOTICE_DEATH_SOON)
second = cluster.add_node(**NODE)
print(cluster.address, second.node_id, flush=True)
for _ in sys.stdin:
    cluster.remove_node(second, allow_graceful=False)
cluster.shutdown()
