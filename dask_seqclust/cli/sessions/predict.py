"""`sessions predict`: the likely next pages."""

from pathlib import Path

import click

from dask_seqclust.cli.sessions.typed_pages import split_pages


@click.command()
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("pages", metavar="PAGE...", nargs=-1, required=True)
@click.option("--top", type=click.IntRange(min=1), default=3, help="How many pages to give.")
def predict(model: Path, pages: tuple[str, ...], top: int) -> None:
    """Print the likeliest next pages after PAGE..., each with its probability.

    MODEL is the model.json that `sessions cluster` wrote, or its folder.
    """
    from dask_seqclust.sessions.model.stored import StoredModel

    learned = StoredModel.load(model)

    def is_known(page: str) -> bool:
        return learned.page_names([page])[0] in learned.next_pages

    # A page's name may hold spaces or commas, so an argument is split only if it is no page.
    session = [page for word in pages for page in ([word] if is_known(word) else split_pages(word))]
    if unseen := [page for page in dict.fromkeys(session) if not is_known(page)]:
        click.echo(f"Passed over, as the model has not seen them: {', '.join(unseen)}", err=True)
    for page, probability in learned.predict_next(session, top):
        click.echo(f"{page if page.isprintable() else ascii(page)}\t{probability:.3f}")
