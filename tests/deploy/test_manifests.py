"""The manifests, before a real Kubernetes API server and the real Compose parser."""

import json
import os
import re
import secrets
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, wait_until
from stacks import DEMO, Daemon, manifest

MANIFESTS = ROOT / "deploy/kubernetes"
STRICTLY = ["--validate=strict", "--warnings-as-errors"]


def output(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """The command for a new cluster, which has an API server and no nodes."""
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
    command = ["kubectl", "--kubeconfig=/dev/null", "--server=https://127.0.0.1:6443"]
    command += [f"--certificate-authority={home}/apiserver.crt", f"--cache-dir={home}/cache"]
    command += [f"--token={token}", "--namespace=pqbatch"]
    etcd = ["etcd", f"--data-dir={home}/etcd"]
    with Daemon(etcd, ("127.0.0.1", 2379)), Daemon(server, ("127.0.0.1", 6443)):
        ready = [*command, "get", "--raw=/readyz"]
        wait_until(lambda: subprocess.run(ready, capture_output=True).returncode == 0, 180)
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


def test_the_proxy_has_a_line_for_every_pod_that_may_exist():
    most = manifest("replicas.yaml", "HorizontalPodAutoscaler")["spec"]["maxReplicas"]
    lines = re.findall(r'server (\S+) "(\S+?)\.', (MANIFESTS / "replicas.cfg").read_text())
    assert lines == [(f"pqbatch-{number}",) * 2 for number in range(most)]


def test_compose_accepts_the_file_and_its_volumes_exist():
    command = ["docker-compose", "-f", ROOT / "deploy/compose/compose.yaml", "config"]
    environment = {"PATH": os.environ["PATH"], "DEMO_UID": "10001", "DEMO_GID": "10001"}
    services = json.loads(output(*command, "--format=json", env=environment))["services"]
    assert {"proxy", "replica-1", "replica-2", "prometheus", "grafana"} <= set(services)
    for service in services.values():
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))
        for volume in service["volumes"]:
            if volume["type"] == "bind":
                source = volume["source"].replace(str(ROOT / "deploy/demo/out"), str(DEMO))
                assert Path(source).exists()
