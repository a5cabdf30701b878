"""The rules for Compose files."""

from typing import NamedTuple

from workcrib_core.models import Severity


class Rule(NamedTuple):
    severity: Severity
    fix: str
    refused: bool = False  # by Compose itself


RULES = {
    "required-variable": Rule("high", "Set it in .env.", refused=True),
    "invalid-port": Rule("high", "Write [address:][published:]target[/protocol].", refused=True),
    "unknown-key": Rule("high", "Correct it, or start its name with x-.", refused=True),
    "empty-key": Rule("high", "Give it an entry, or remove it.", refused=True),
    "no-image": Rule("high", "Give it an image or a build.", refused=True),
    "missing-dependency": Rule(
        "high", "Define or enable that service, or drop the dependency.", refused=True
    ),
    "circular-dependency": Rule("high", "Drop one of these dependencies.", refused=True),
    "undefined-resource": Rule("high", "Declare it at the top level.", refused=True),
    "duplicate-container-name": Rule("high", "Rename one, or drop container_name.", refused=True),
    "network-conflict": Rule("high", "Keep either network_mode or networks.", refused=True),
    "missing-env-file": Rule("high", "Create it, or mark it `required: false`.", refused=True),
    "broken-env-file": Rule("high", "Correct that line.", refused=True),
    "port-clash": Rule("high", "Publish one of them on another port."),
    "port-clash-across-profiles": Rule("low", "Never enable both profiles, or change a port."),
    "exposed-database": Rule("high", "Put 127.0.0.1: before the port, or do not publish it."),
    "privileged": Rule("high", "Grant only what it needs, with cap_add or devices."),
    "docker-socket": Rule("high", "Remove the mount, or put a filtering proxy before the socket."),
    "host-namespace": Rule("medium", "Remove it unless the service must see the host."),
    "inline-secret": Rule("medium", "Write ${NAME} and set it in .env, or use secrets."),
    "unset-variable": Rule("medium", "Set it in .env, or give a default: ${NAME:-value}."),
    "unpinned-image": Rule("low", "Name a version."),
    "obsolete-version": Rule("info", "Remove it."),
}

TOP_LEVEL_KEYS = frozenset(
    [
        "version",
        "name",
        "include",
        "services",
        "models",
        "networks",
        "volumes",
        "secrets",
        "configs",
    ]
)
SERVICE_KEYS = frozenset(
    """
    annotations attach blkio_config build cap_add cap_drop cgroup cgroup_parent command configs
    container_name cpu_count cpu_percent cpu_period cpu_quota cpu_rt_period cpu_rt_runtime
    cpu_shares cpus cpuset credential_spec depends_on deploy develop device_cgroup_rules devices dns
    dns_opt dns_search domainname entrypoint env_file environment expose extends external_links
    extra_hosts gpus group_add healthcheck hostname image init ipc isolation label_file labels links
    logging mac_address mem_limit mem_reservation mem_swappiness memswap_limit models network_mode
    networks oom_kill_disable oom_score_adj pid pids_limit platform ports post_start pre_start
    pre_stop privileged profiles provider pull_policy pull_refresh_after read_only restart runtime
    scale secrets security_opt shm_size stdin_open stop_grace_period stop_signal storage_opt sysctls
    tmpfs tty ulimits use_api_socket user userns_mode uts volumes volumes_from working_dir
    """.split()  # noqa: SIM905
)

# The last part of a data store's image, and the ports on which it serves data.
DATABASES = {
    r"postgres(?:ql)?|postgis|pgvector|timescaledb(?:-ha)?": (5432,),
    r"(?:mysql|mariadb|percona)(?:-server)?": (3306, 33060),
    r"redis(?:mod|-stack(?:-server)?)?|valkey|keydb|dragonfly": (6379,),
    r"mongo(?:db)?(?:-community-server)?": (27017,),
    r"elasticsearch|opensearch": (9200, 9300),
    r"mssql(?:-server.*)?|server|azure-sql-edge": (1433,),
    r"memcached": (11211,),
    r"cassandra|scylla": (9042,),
    r"clickhouse(?:-server)?": (8123, 9000),
    r"couchdb": (5984,),
    r"cockroach": (26257,),
    r"neo4j": (7687,),
    r"influxdb": (8086,),
    r"etcd": (2379,),
}
# These give a database away whatever its image is called.
DATABASE_PORTS = frozenset([5432, 3306, 6379, 27017, 1433, 11211])
