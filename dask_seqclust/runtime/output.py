"""Makes result files appear whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def output_folder(target: str | Path) -> Iterator[Path]:
    """Yield an empty local folder. What it holds moves into `target` if the block succeeds.

    Enter it before the work starts, so that an unwritable target is found early.
    """
    folder = Path(target)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as staging:
        yield Path(staging)
        for made in Path(staging).iterdir():
            if (folder / made.name).is_dir():
                shutil.rmtree(folder / made.name)
            made.replace(folder / made.name)


@contextmanager
def output_file(target: str | Path) -> Iterator[Path]:
    """Like `output_folder`, for one file. Files written beside the yielded path move with it."""
    with output_folder(Path(target).parent) as staging:
        yield staging / Path(target).name
