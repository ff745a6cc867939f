"""A real kube-apiserver on etcd, on loopback. It has no controllers and no nodes, so pods never run."""

import json
import os
import secrets
import ssl
import subprocess
from contextlib import ExitStack, contextmanager

import httpx
import trustme
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.processes import ROOT, free_port, until
from tests.support.tools import needed

CHART = ROOT / "charts" / "worldview"


def run(command, typed=None, check=True, env=None):
    done = subprocess.run(
        [str(each) for each in command], input=typed, capture_output=True, text=True, env=env, timeout=180
    )
    assert not (check and done.returncode), done.stderr
    return done


def template(values=None, *arguments, release="worldview", check=True, named_secrets=True):
    """`helm template`, which needs no server. It generates no secrets, so they are named unless values do."""
    values = dict(values or {})
    if named_secrets:
        values["auth"] = {"existingSecret": "worldview-tokens"} | values.get("auth", {})
        if (postgresql := values.get("postgresql", {})).get("enabled", True):
            values["postgresql"] = {"existingSecret": "worldview-postgresql"} | postgresql
    command = [needed("helm"), "template", release, CHART, "--kubeconfig", os.devnull, "--values", "-"]
    return run([*command, *arguments], json.dumps(values), check)


def rendered(values=None, *arguments, release="worldview"):
    return objects_in(template(values, *arguments, release=release).stdout)


def objects_in(manifest):
    return [each for each in yaml.load_all(manifest, yaml.CSafeLoader) if each]


class Kube:
    """`kubeconfig` and `api`, an HTTP client, are an administrator's."""

    def __init__(self, folder, url, token):
        self.folder, self.url = folder, url
        self.kubeconfig = self._kubeconfig("admin", token, "default")
        self.api = httpx.Client(
            base_url=url,
            verify=ssl.create_default_context(cafile=folder / "ca.crt"),
            headers={"Authorization": f"Bearer {token}"},
            trust_env=False,
            timeout=60,
        )

    def kubectl(self, *arguments, typed=None, check=True):
        return self._run("kubectl", ["--cache-dir", self.folder / "cache", *arguments], typed, check)

    def helm(self, *arguments, values=None, check=True):
        if values is None:
            return self._run("helm", arguments, None, check)
        return self._run("helm", [*arguments, "--values", "-"], json.dumps(values), check)

    def shell(self, commands):
        """As the cluster's administrator would type them."""
        return self._run("bash", ["-e", "-o", "pipefail", "-c", commands], None, True).stdout

    def namespace(self):
        """A new one, which enforces the `restricted` standard of pod security."""
        name = f"test-{secrets.token_hex(4)}"
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        self.api.post(
            "/api/v1/namespaces", json={"metadata": {"name": name, "labels": labels}}
        ).raise_for_status()
        return name

    def token_of(self, namespace, service_account):
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{service_account}/token"
        return self.api.post(path, json={"spec": {}}).raise_for_status().json()["status"]["token"]

    def kubeconfig_of(self, namespace, service_account):
        """The path of one that has only this account's rights."""
        token = self.token_of(namespace, service_account)
        return self._kubeconfig(f"{namespace}-{service_account}", token, namespace)

    def ready(self):
        try:
            return self.api.get("/readyz").is_success
        except httpx.TransportError:
            return False

    def _run(self, program, arguments, typed, check):
        homes = {f"HELM_{each}_HOME": str(self.folder / "helm") for each in ("CACHE", "CONFIG", "DATA")}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HELM_")}
        own = homes | {"KUBECONFIG": str(self.kubeconfig), "KUBECACHEDIR": str(self.folder / "cache")}
        return run([needed(program), *arguments], typed, check, inherited | own)

    def _kubeconfig(self, name, token, namespace):
        cluster = {"server": self.url, "certificate-authority": str(self.folder / "ca.crt")}
        context = {"cluster": "test", "user": name, "namespace": namespace}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": "test", "context": context}],
            "current-context": "test",
        }
        path = self.folder / f"{name}.kubeconfig"
        path.touch(0o600)
        path.write_text(json.dumps(config))
        return path


@contextmanager
def kube_server(folder, *flags):
    """For a fixture of module scope. `flags` go to kube-apiserver."""
    etcd, apiserver = needed("etcd"), needed("kube-apiserver")
    token = _write_identities(folder)
    ports = set()
    while len(ports) < 3:
        ports.add(free_port())
    port, *etcd_ports = ports
    clients, peers = (f"http://127.0.0.1:{each}" for each in etcd_ports)
    commands = {
        "etcd": [
            etcd,
            f"--data-dir={folder}/etcd",
            f"--listen-client-urls={clients}",
            f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}",
            f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
            "--unsafe-no-fsync",
        ],
        "apiserver": [
            apiserver,
            f"--etcd-servers={clients}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={port}",
            "--endpoint-reconciler-type=none",
            f"--tls-cert-file={folder}/server.pem",
            f"--tls-private-key-file={folder}/server.pem",
            f"--token-auth-file={folder}/tokens.csv",
            "--authorization-mode=RBAC",
            f"--service-account-key-file={folder}/accounts.key",
            f"--service-account-signing-key-file={folder}/accounts.key",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-cluster-ip-range=10.96.0.0/16",
            # It would wait for a controller to make each namespace's default account.
            "--disable-admission-plugins=ServiceAccount",
            *flags,
        ],
    }
    with ExitStack() as running:
        processes = []
        for name, command in commands.items():
            with (folder / f"{name}.log").open("wb") as log:
                processes.append(running.enter_context(subprocess.Popen(command, stdout=log, stderr=log)))
            running.callback(processes[-1].kill)
        kube = Kube(folder, f"https://127.0.0.1:{port}", token)
        running.callback(kube.api.close)
        until(lambda: any(each.poll() is not None for each in processes) or kube.ready(), 180)
        for name, process in zip(commands, processes, strict=True):
            assert process.poll() is None, (folder / f"{name}.log").read_text()[-3000:]
        yield kube


def _write_identities(folder):
    """Gives the administrator's token."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.crt")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    key = ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    (folder / "accounts.key").write_bytes(key)
    token = secrets.token_hex(16)
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    return token
