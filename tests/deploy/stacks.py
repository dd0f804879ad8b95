"""The two deployments as processes, started with the arguments that their manifests give."""

import http.client
import os
import re
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import yaml
from harness import ROOT, Client, Server, wait_until

DEMO = Path("/run/demo")
EDGE = "localhost:8443"
CLIENT_SOCKET = "unix:/run/pqbatch/client.sock"
USER = 10001


def in_debian13(*command):
    return ["chroot", f"--userspec={USER}:{USER}", os.environ["DEBIAN13_ROOT"], *map(str, command)]


def output(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def get(address, path):
    connection = http.client.HTTPConnection(address, timeout=30)
    try:
        connection.request("GET", path)
        return connection.getresponse().read().decode()
    finally:
        connection.close()


def accepts(address):
    with socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET) as probe:
        return probe.connect_ex(address) == 0


class Daemon:
    """Runs a command until it is stopped. It is ready once `address` accepts connections."""

    def __init__(self, command, address, **environment):
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.process = subprocess.Popen(
            command,
            env={"PATH": os.environ["PATH"], **environment},
            stdout=self._log,
            stderr=self._log,
        )
        wait_until(lambda: accepts(address) or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()

    def log(self):
        self._log.seek(0)
        return self._log.read()

    def stop(self, how=signal.SIGTERM):
        if self.process.poll() is None:
            self.process.send_signal(how)
            self.process.wait(60)
            lines = [line for line in self.log().splitlines() if not line.startswith("[")]
            print(*lines[:20], "", sep="\n")  # pytest shows them if the test fails.

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Node:
    """Another machine: a network namespace at `address`, which reaches this one at `gateway`."""

    def __init__(self, number):
        self._name = f"node{number}"
        self.gateway, self.address = f"192.0.2.{4 * number + 1}", f"192.0.2.{4 * number + 2}"
        self.enter = ["nsenter", f"--net=/run/netns/{self._name}"]

    def __enter__(self):
        ip(f"netns add {self._name}")
        ip(f"link add name {self._name} type veth peer name eth0 netns {self._name}")
        ip(f"address add {self.gateway}/30 dev {self._name}")
        ip(f"link set {self._name} up")
        ip(f"-netns {self._name} address add {self.address}/30 dev eth0")
        for link in ("lo", "eth0"):
            ip(f"-netns {self._name} link set {link} up")
        return self

    def __exit__(self, *_):
        ip(f"link delete {self._name}")
        ip(f"netns delete {self._name}")

    def vanish(self):
        """Packets in both directions go to an Ethernet address that nobody has, with no error."""
        self._neighbours("replace", "lladdr 02:00:00:00:00:01 nud permanent")

    def reappear(self):
        self._neighbours("delete")

    def _neighbours(self, action, details=""):
        ip(f"neighbour {action} {self.address} dev {self._name} {details}")
        ip(f"-netns {self._name} neighbour {action} {self.gateway} dev eth0 {details}")


def ip(words):
    output("ip", *words.split())


def haproxy(arguments, tls, address, prefix=(), **environment):
    """As the proxy image runs it. `prefix` is a command to run it under."""
    dockerfile = (ROOT / "deploy/Dockerfile").read_text()
    entrypoint = yaml.safe_load(re.search(r'ENTRYPOINT (\["haproxy".*)', dockerfile)[1])
    command = [word.replace("/etc/pqbatch/", "/run/") for word in entrypoint + arguments]
    return Daemon(
        [*prefix, *in_debian13(*command)], address, PQBATCH_TLS_DIR=str(tls), **environment
    )


def compose_service(name):
    return yaml.safe_load((ROOT / "deploy/compose/compose.yaml").read_text())["services"][name]


def manifest(file, kind):
    documents = yaml.safe_load_all((ROOT / "deploy/kubernetes" / file).read_text())
    return next(document for document in documents if document["kind"] == kind)


def replica(arguments, **changes):
    """A server with the demo's files in place of its volumes."""
    assert arguments[0] == "serve"
    flags = dict(argument.split("=", 1) for argument in arguments[1:])
    assert flags.pop("--metrics_listen") == "0.0.0.0:9464"  # The harness picks a free port.
    flags["--policy"] = flags["--policy"].replace("/etc/pqbatch", str(DEMO))
    flags |= {f"--{name}": value for name, value in changes.items()}
    key_dir = f"{DEMO}{flags.pop('--key_dir')}"
    as_user = ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]
    words = [word for pair in flags.items() for word in pair]
    return Server(key_dir, *words, prefix=as_user).__enter__()


class Stack:
    """An edge proxy, two replicas, and `client`, which goes through a client proxy."""

    def __init__(self, resources):
        self.replicas = {}
        self._resources = resources
        for number in (0, 1):
            self.start(number)
            resources.callback(self.kill, number)
        self.edge = resources.enter_context(self.start_edge())
        service = compose_service("client-proxy")
        socket_path = CLIENT_SOCKET.removeprefix("unix:")
        resources.enter_context(
            haproxy(service["command"], DEMO / "client", socket_path, **service["environment"])
        )
        self.client = self.connect()
        self.wait_for_healthy(2)

    def connect(self, **options):
        client = Client(CLIENT_SOCKET, **options)
        self._resources.callback(client.close)
        return client

    def wait_for_healthy(self, count):
        """Until so many replicas have passed their last health check, and take calls."""

        def settled():
            text = get("127.0.0.1:8405", "/metrics")
            series = [
                'active_servers{proxy="replicas"}',
                'check_status{proxy="replicas",state="L7OK"}',
            ]
            return all(f"{name} {count}\n" in text for name in series)

        wait_until(settled)

    def calls(self, method):
        """How many each replica has ended."""
        return [self.replicas[n].metric("pqbatch_requests_total", method=method) for n in (0, 1)]

    def on_node(self, number):
        """What to run a command under, so that it sees the sockets of this replica's proxy."""
        return []

    def unread_bytes(self, number):
        path = self.replicas[number].address.removeprefix("unix:")
        lines = output(*self.on_node(number), "ss", "--unix", "--no-header", "src", path)
        return sum(int(line.split()[2]) for line in lines.splitlines())

    def stop(self, number):
        self.replicas[number].stop()

    def kill(self, number):
        self.replicas[number].process.kill()
        self.replicas[number].process.wait()


class ComposeStack(Stack):
    routes = ["replica-1", "replica-2"]

    def start(self, number):
        command = compose_service(self.routes[number])["command"]
        self.replicas[number] = replica(command)

    def start_edge(self):
        command = compose_service("proxy")["command"]
        command = [word.replace("/replicas/", "/compose/") for word in command]
        return haproxy(command, DEMO / "edge", ("127.0.0.1", 8405))


class KubernetesStack(Stack):
    """A pod starts on a new node each time, and dnsmasq stands in for the cluster's DNS."""

    routes = ["pqbatch-0", "pqbatch-1"]
    DOMAIN = "pqbatch-replicas.pqbatch.svc.cluster.local"
    HOSTS = Path("/run/pods")

    def __init__(self, resources):
        self.nodes = {}
        self._sidecars = {}
        self._started = 0
        self.HOSTS.write_text("")
        command = ["dnsmasq", "--no-daemon", "--no-resolv", "--local=/#/", "--conf-file=/dev/null"]
        command = ["chroot", os.environ["DEBIAN13_ROOT"], *command, f"--addn-hosts={self.HOSTS}"]
        self._dns = resources.enter_context(Daemon(command, ("127.0.0.1", 53)))
        super().__init__(resources)

    def start(self, number):
        pod = manifest("replicas.yaml", "StatefulSet")["spec"]["template"]["spec"]
        name = self.routes[number]
        path = f"/run/pqbatch/{name}.sock"
        self._started += 1
        node = self.nodes[number] = self._resources.enter_context(Node(self._started))
        if number in self._sidecars:
            self._sidecars[number].stop()
        self._sidecars[number] = haproxy(
            pod["initContainers"][0]["args"],
            DEMO / "sidecar",
            (node.address, 8443),
            node.enter,
            PQBATCH_SOCKET=path,
        )
        self._resources.callback(self._sidecars[number].stop)
        arguments = [word.replace("$(POD_NAME)", name) for word in pod["containers"][0]["args"]]
        self.replicas[number] = replica(arguments, proxy_listen=f"unix:{path}")
        lines = (f"{at.address} {self.routes[n]}.{self.DOMAIN}\n" for n, at in self.nodes.items())
        self.HOSTS.write_text("".join(lines))
        self._dns.process.send_signal(signal.SIGHUP)

    def on_node(self, number):
        return self.nodes[number].enter

    def stop(self, number):
        super().stop(number)
        self._sidecars[number].stop(signal.SIGUSR1)

    def start_edge(self):
        proxy = manifest("edge.yaml", "Deployment")["spec"]["template"]["spec"]["containers"][0]
        domain = next(entry for entry in proxy["env"] if entry["name"] == "PQBATCH_DOMAIN")["value"]
        return haproxy(
            [word.replace("/replicas/", "/kubernetes/") for word in proxy["args"]],
            DEMO / "edge",
            ("127.0.0.1", 8405),
            PQBATCH_LISTEN="127.0.0.1:8443",
            PQBATCH_DOMAIN=domain.replace("$(NAMESPACE)", "pqbatch"),
        )
