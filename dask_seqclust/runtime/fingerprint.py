"""A digest of the package's code. Installs from two commits can carry one version number."""

import zlib
from pathlib import Path


def _digest() -> str:
    digest, package = 0, Path(__file__).parents[1]
    for name in sorted(path.relative_to(package).as_posix() for path in package.rglob("*.py")):
        # Read as text, so that a checkout's line ends do not count.
        digest = zlib.crc32((package / name).read_text("utf-8").encode(), digest)
    return f"{digest:08x}"


BUILD = _digest()
