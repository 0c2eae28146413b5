"""The rows of SABDM's score matrix, in every lane at once. `sabdm` says what the cells hold.

Numba drops the branches on an argument that is None, so each use gets a loop of its own: pass 1
has no `radix`, and `same` is None unless a mismatch and a gap cost the same.
"""

from typing import Any, NamedTuple

from dask_seqclust.runtime.jit import inner
from dask_seqclust.sessions.align import vectors as v
from dask_seqclust.sessions.align.group import LANES, MASK, Group


class Moves(NamedTuple):
    """The scores in every lane. The last two are for pass 2."""

    gain: Any  # of a match, over the mismatch that every step on the diagonal then pays
    mismatch: Any
    gap: Any
    alive: Any  # the least value whose score is above 0
    at_best: Any  # the least value whose score is the lane's best


class PageRow(NamedTuple):
    masks: int  # where its page's slot starts
    first_gain: Any  # lanes have no negative numbers, so a match that leaves the border gains less


class _Cursor(NamedTuple):
    """How far a row has come."""

    diagonal: Any  # the next cell, by the step from above and to the left
    cell: Any
    kept: Any  # the cell as the row below sees it
    tally: Any  # the highest cell so far in pass 1; in pass 2, `chained` on top of `at_best`


@inner
def _best_move(diagonal: Any, up: Any, left: Any, steps: Moves, same: Any) -> Any:
    """A penalty that all moves share is paid once."""
    if same is None:
        above = v.maximum(v.less_to_zero(diagonal, steps.mismatch), v.less_to_zero(up, steps.gap))
        return above if left is None else v.maximum(v.apart(above), v.less_to_zero(left, steps.gap))
    above = v.maximum(diagonal, up)
    return v.less_to_zero(above if left is None else v.maximum(v.apart(above), left), steps.gap)


@inner
def _afresh(cell: Any, tally: Any, steps: Moves) -> Any:
    """A cell whose score is not above 0 starts again from `chained`."""
    return v.replace_below(cell, steps.alive, v.subtract(tally, steps.at_best))


@inner
def _advance(
    last: _Cursor, up: Any, tally: Any, gains: Any, steps: Moves, same: Any, radix: Any
) -> _Cursor:
    """The next cell of a row, below `up` and its `tally`. `gains` are of the column after it."""
    cell, diagonal = _best_move(last.diagonal, up, last.cell, steps, same), v.add(up, gains)
    if radix is None:
        return _Cursor(diagonal, cell, cell, v.maximum(last.tally, cell))
    tally = v.maximum(v.apart(v.maximum(tally, cell)), last.tally)
    # The next cell needs no fresh start from this one, as a gap scores nothing.
    return _Cursor(diagonal, cell, _afresh(cell, tally, steps), tally)


@inner
def _begin(zero: Any, group: Group, row: PageRow) -> _Cursor:
    return _Cursor(v.where(row.first_gain, group.masks, row.masks + MASK), zero, zero, zero)


@inner
def fill_rows(
    zero: Any,
    group: Group,
    columns: int,
    upper: PageRow,
    lower: Any,
    steps: Moves,
    same: Any,
    radix: Any,
    fade: Any,
) -> Any:
    """Replace the row in `group.cells` by the next, or by the `lower` one after that.

    Each cell must wait for its left neighbour, so two rows take little longer than one. The top
    row's gain has a `fade` a column.
    """
    cells, masks, stride = group.cells, group.masks, LANES if radix is None else 2 * LANES
    first, gain = _begin(zero, group, upper), steps.gain
    last = first if lower is None else _begin(zero, group, lower)
    for column in range(columns):
        v.keep_rolled(zero)
        at, ahead, up, tally = column * stride, (column + 2) * MASK, zero, steps.at_best
        if fade is None:
            up = v.load(zero, cells, at)
            if radix is not None:
                tally = v.load(zero, cells, at + LANES)
        else:
            gain = v.less_to_zero(gain, fade)
        gains = v.where(gain, masks, upper.masks + ahead)
        first = _advance(first, up, tally, gains, steps, same, radix)
        if lower is None:
            last = first
        else:
            gains = v.where(gain, masks, lower.masks + ahead)
            last = _advance(last, first.kept, first.tally, gains, steps, same, radix)
        v.store(last.kept, cells, at)
        if radix is not None:
            v.store(last.tally, cells, at + LANES)
    return v.maximum(first.tally, last.tally)


@inner
def decay(zero: Any, cells: Any, columns: int, steps: Moves, same: Any, radix: Any) -> None:
    """The next row, for a page that no lane holds. No cell of it gains from its left neighbour."""
    diagonal, stride = zero, LANES if radix is None else 2 * LANES
    for column in range(columns):
        v.keep_rolled(zero)
        up = v.load(zero, cells, column * stride)
        cell, diagonal = _best_move(diagonal, up, None, steps, same), up
        if radix is not None:
            cell = _afresh(cell, v.load(zero, cells, column * stride + LANES), steps)
        v.store(cell, cells, column * stride)
