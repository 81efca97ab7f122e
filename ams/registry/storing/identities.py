"""The identities in the private home, each an OpenSSH Ed25519 key that may have a passphrase."""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from ams.errors import BadInputError
from ams.formats.disk import read_file, write_file
from ams.registry.storing import home
from ams.tlog.identity import Identity, PublicIdentity, parse_vkey

DEFAULT = "default"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


def _no_passphrase(name: str) -> str:
    return ""


def held() -> dict[str, PublicIdentity]:
    return {path.stem: parse_vkey(path.read_text().strip()) for path in sorted(home.home().glob("identities/*.vkey"))}


@dataclass
class Keyring:
    """`passphrase` is asked, with the key's name, only for a key that has one."""

    passphrase: Callable[[str], str] = _no_passphrase
    _opened: dict[str, Identity] = field(default_factory=dict)

    def get(self, name: str | None = None) -> Identity:
        """An identity by name, or by the path of an OpenSSH key. The default one is made if it is missing."""
        name = name or DEFAULT
        if name not in self._opened:
            if name == DEFAULT and name not in held():
                with FileLock(home.folder("identities") / ".lock"):
                    if name not in held():
                        self.add(name)
            if name in held():
                self._opened[name] = self._open(name, home.folder("identities") / name)
            elif Path(name).is_file():
                self._opened[name] = self._open("ssh", Path(name))
            else:
                raise BadInputError(name, "no identity has this name", "See `ams identity list`, or make one.")
        return self._opened[name]

    def find(self, fingerprint: str) -> Identity | None:
        opened = [name for name, identity in self._opened.items() if identity.public.fingerprint == fingerprint]
        names = opened or [name for name, public in held().items() if public.fingerprint == fingerprint]
        return self.get(names[0]) if names else None

    def add(self, name: str, ssh_key: Path | None = None) -> Identity:
        """Make a new identity, or copy an OpenSSH key as it is, passphrase and all."""
        from cryptography.hazmat.primitives import serialization as forms
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        if not _NAME.fullmatch(name):
            raise BadInputError(name, "it cannot name an identity", "Use up to 64 letters, digits, '-' and '_'.")
        if name in held():
            raise BadInputError(name, "an identity has this name already", "Choose another name.")
        if ssh_key:
            identity, stored = self._open(name, ssh_key), read_file(ssh_key)
        else:
            seed = secrets.token_bytes(32)
            identity, key = Identity(name, seed), Ed25519PrivateKey.from_private_bytes(seed)
            stored = key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.OpenSSH, forms.NoEncryption())
        write_file(home.folder("identities") / name, stored, 0o600)
        write_file(home.folder("identities") / f"{name}.vkey", f"{identity.public}\n".encode())
        self._opened[name] = identity
        return identity

    def _open(self, name: str, path: Path) -> Identity:
        from cryptography.exceptions import UnsupportedAlgorithm
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
        from cryptography.hazmat.primitives.serialization import load_ssh_private_key

        data = read_file(path, 1 << 16)
        remedy = "Name a private key made by `ssh-keygen -t ed25519`."
        try:
            try:
                key = load_ssh_private_key(data, None)
            except TypeError:
                remedy = "Give its passphrase at the prompt, or in AMS_PASSPHRASE."
                key = load_ssh_private_key(data, self.passphrase(str(path)).encode())
        except (TypeError, ValueError, UnsupportedAlgorithm) as error:
            raise BadInputError(path, f"it does not open as an OpenSSH key ({error})", remedy) from None
        if not isinstance(key, Ed25519PrivateKey):
            raise BadInputError(path, "it is not an Ed25519 key", "Make one with `ssh-keygen -t ed25519`.")
        return Identity(name, key.private_bytes_raw())
