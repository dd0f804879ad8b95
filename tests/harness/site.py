import itertools
import json

from .certificates import Authority, credentials

ALICE = "spiffe://example.org/alice"
BOB = "bob.example.org"


def rule(identity, keys=("*",), operations=("*",)):
    return {"identities": [identity], "keys": keys, "operations": operations}


class Site:
    """A server's certificates and policy, laid out and replaced as Kubernetes does a Secret's."""

    def __init__(self, directory):
        directory.mkdir()
        self.directory = directory
        self.authority = Authority("site")
        self._generations = itertools.count()
        self._files = {}
        self.update(ca=self.authority.certificate, **self.server_files(self.authority))
        self.allow(rule(ALICE), rule(BOB))

    @staticmethod
    def server_files(authority, **options):
        identity = authority.issue("127.0.0.1", "localhost", **options)
        return dict(cert=identity.certificate, key=identity.key)

    def update(self, **files):
        self._files.update(files)
        generation = self.directory / f"..{next(self._generations)}"
        generation.mkdir()
        for name, contents in self._files.items():
            (generation / name).write_bytes(contents)
            if not (self.directory / name).is_symlink():
                (self.directory / name).symlink_to(f"..data/{name}")
        (self.directory / "..next").symlink_to(generation.name)
        (self.directory / "..next").rename(self.directory / "..data")

    def allow(self, *rules):
        self.update(policy=json.dumps({"rules": rules}).encode())

    def flags(self, *names):
        """For the named files, or for all."""
        flags = dict(cert="--tls_cert", key="--tls_key", ca="--tls_client_ca", policy="--policy")
        return [word for name in names or flags for word in (flags[name], self.directory / name)]

    def credentials(self, *names, **options):
        return credentials(self.authority.certificate, self.authority.issue(*names, **options))
