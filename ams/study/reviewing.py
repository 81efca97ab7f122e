"""Show a sealed plan to one reader, while it stays sealed for everyone else."""

from pathlib import Path

from ams.errors import BadInputError
from ams.formats.disk import write_file
from ams.registry.recording.registry import Registry
from ams.registry.verifying.proof_archives import first_pair, proof_archive
from ams.registry.verifying.verify import Verified


def write_for_reviewer(registry: Registry, verified: Verified, name: str, path: Path) -> None:
    """Every version goes in, so that the owner cannot show only the one that came true."""
    if path.exists():
        raise BadInputError(path, "it exists already", "Name a new file, such as review.zip.")
    data = proof_archive(verified, *first_pair(verified.ledger.state.study(name)), unsealing=True)
    registry.keep_out_of_git([path])
    write_file(path, data, 0o600)
