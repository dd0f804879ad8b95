"""The manifests, before a real Kubernetes API server and StatefulSet controller."""

import json
import re
import secrets
import subprocess
import time

import pytest
import yaml
from harness import ROOT, wait_until
from stacks import DEMO, Daemon, manifest, output

MANIFESTS = ROOT / "deploy/kubernetes"
STRICTLY = ["--validate=strict", "--warnings-as-errors"]
DNS_CACHE_SECONDS = 30  # As kubeadm configures CoreDNS.


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """The command for a new cluster, which has a StatefulSet controller and no nodes."""
    home = tmp_path_factory.mktemp("cluster")
    token = secrets.token_hex()
    (home / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    output("openssl", "genrsa", "-out", home / "accounts.key")
    server = [
        "kube-apiserver",
        "--etcd-servers=http://127.0.0.1:2379",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--service-account-issuer=test",
        f"--service-account-key-file={home}/accounts.key",
        f"--service-account-signing-key-file={home}/accounts.key",
        f"--token-auth-file={home}/tokens",
        f"--cert-dir={home}",
    ]
    cluster = {"server": "https://127.0.0.1:6443", "certificate-authority": "apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (home / "config").write_text(yaml.safe_dump(config))
    command = ["kubectl", f"--kubeconfig={home}/config", f"--cache-dir={home}/cache"]
    command += ["--namespace=pqbatch"]
    controllers = [
        "kube-controller-manager",
        f"--kubeconfig={home}/config",
        "--controllers=statefulset,serviceaccount",
        "--leader-elect=false",
        "--bind-address=127.0.0.1",
    ]
    etcd = ["etcd", f"--data-dir={home}/etcd"]
    with Daemon(etcd, ("127.0.0.1", 2379)), Daemon(server, ("127.0.0.1", 6443)):
        ready = [*command, "get", "--raw=/readyz"]
        wait_until(lambda: subprocess.run(ready, capture_output=True).returncode == 0, 180)
        with Daemon(controllers, ("127.0.0.1", 10257)):
            yield command


def test_kubernetes_accepts_the_manifests_and_the_demo_secrets(kubectl):
    output(*kubectl, "apply", *STRICTLY, "--kustomize", MANIFESTS)
    for part in ("keys", "policy", "edge", "sidecar"):
        output(
            *kubectl, "create", "secret", "generic", f"pqbatch-{part}", "--from-file", DEMO / part
        )
    workloads = json.loads(output(*kubectl, "get", "statefulsets,deployments", "--output=json"))
    assert len(workloads["items"]) == 2
    for workload in workloads["items"]:
        for volume in workload["spec"]["template"]["spec"]["volumes"]:
            if "secret" in volume:
                output(*kubectl, "get", "secret", volume["secret"]["secretName"])
            if "configMap" in volume:
                output(*kubectl, "get", "configmap", volume["configMap"]["name"])

    # The namespace does hold pods to the restricted standard.
    weaker = output(*kubectl, "kustomize", MANIFESTS).replace("NonRoot: true", "NonRoot: false")
    command = [*kubectl, "apply", *STRICTLY, "--dry-run=server", "--filename=-"]
    result = subprocess.run(command, input=weaker, capture_output=True, text=True)
    assert result.returncode != 0 and "would violate PodSecurity" in result.stderr


def test_a_rollout_waits_until_dns_knows_one_new_pod_before_it_stops_the_next(kubectl):
    """The controller is real. The test plays the kubelet: containers start at once, and pass their
    first readiness probe."""

    def pods():
        listed = json.loads(output(*kubectl, "get", "pods", "--output=json"))["items"]
        return {pod["metadata"]["name"]: pod["metadata"]["uid"] for pod in listed}

    def report(name, ready, age=0):
        since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - age))
        condition = {"type": "Ready", "status": str(ready), "lastTransitionTime": since}
        patch = json.dumps({"status": {"phase": "Running", "conditions": [condition]}})
        output(*kubectl, "patch", "pod", name, "--subresource=status", "--patch", patch)

    output(*kubectl, "apply", "--kustomize", MANIFESTS)
    output(*kubectl, "scale", "statefulset/pqbatch", "--replicas=2")
    wait_until(lambda: len(pods()) == 2)
    old = pods()
    for name in old:
        report(name, ready=True, age=3600)

    def replaced(name):
        return pods().get(name, old[name]) != old[name]

    output(*kubectl, "rollout", "restart", "statefulset/pqbatch")
    wait_until(lambda: replaced("pqbatch-1"))
    started = time.monotonic()
    report("pqbatch-1", ready=False)
    (server,) = manifest("replicas.yaml", "StatefulSet")["spec"]["template"]["spec"]["containers"]
    time.sleep(server["readinessProbe"].get("initialDelaySeconds", 0))
    assert pods().get("pqbatch-0") == old["pqbatch-0"]
    report("pqbatch-1", ready=True)
    wait_until(lambda: replaced("pqbatch-0"))
    assert time.monotonic() - started > DNS_CACHE_SECONDS


def test_the_proxy_has_a_line_for_every_pod_that_may_exist():
    most = manifest("replicas.yaml", "HorizontalPodAutoscaler")["spec"]["maxReplicas"]
    lines = re.findall(r'server (\S+) "(\S+?)\.', (MANIFESTS / "replicas.cfg").read_text())
    assert lines == [(f"pqbatch-{number}",) * 2 for number in range(most)]
