"""Made-up results for three ambiguous queries, model-written and model-labelled, for the demo."""

import shutil
from pathlib import Path


def write_sample(folder: Path) -> Path:
    """Write a table with the columns query, id, title, snippet, url and gold."""
    table = Path(__file__).with_name("search_results.tsv")
    return shutil.copyfile(table, folder / table.name)
