"""The rows of SABDM's score matrix, in every lane at once. `sabdm` says what the cells hold.

Numba drops the branches on an argument that is None, so each use gets a loop of its own: pass 1
has no `bounds`, and `same` is None unless a mismatch and a gap cost the same.
"""

from typing import Any, NamedTuple

from dask_seqclust.runtime.jit import inner
from dask_seqclust.sessions.align import vectors as v
from dask_seqclust.sessions.align.group import LANES, MASK, Group
from dask_seqclust.sessions.align.intrinsics import REGISTER

# In pass 2 a column's cell is followed by its tally, and by the least value that has a score there.
_TALLY, _ALIVE = REGISTER, 2 * REGISTER


class Moves(NamedTuple):
    """The scores in every lane. The last is for pass 2."""

    gain: Any  # of a match, over the mismatch that every step on the diagonal then pays
    mismatch: Any
    gap: Any
    at_best: Any  # the value of the lane's best score, without a count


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
def _afresh(cell: Any, tally: Any, alive: Any, steps: Moves) -> Any:
    """A cell that holds no more than a count has no score, and starts again from `chained`."""
    return v.replace_below(cell, alive, v.subtract(tally, steps.at_best))


@inner
def _advance(
    last: _Cursor,
    alive: Any,
    up: Any,
    tally: Any,
    gains: Any,
    steps: Moves,
    same: Any,
    bounds: Any,
) -> _Cursor:
    """The next cell of a row, below `up` and its `tally`. `gains` are of the column after it."""
    cell, diagonal = _best_move(last.diagonal, up, last.cell, steps, same), v.add(up, gains)
    if bounds is None:
        return _Cursor(diagonal, cell, cell, v.maximum(last.tally, cell))
    tally = v.maximum(v.apart(v.maximum(tally, cell)), last.tally)
    # The next cell needs no fresh start from this one, as a gap scores nothing.
    return _Cursor(diagonal, cell, _afresh(cell, tally, alive, steps), tally)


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
    bounds: Any,
    fade: Any,
) -> Any:
    """Replace the row in `group.cells` by the next, or by the `lower` one after that.

    Each cell must wait for its left neighbour, so two rows take little longer than one. The top
    row's gain has a `fade` a column.
    """
    cells, masks, stride = group.cells, group.masks, LANES if bounds is None else 3 * REGISTER
    first, gain, alive = _begin(zero, group, upper), steps.gain, zero
    last = first if lower is None else _begin(zero, group, lower)
    for column in range(columns):
        v.keep_rolled(zero)
        at, ahead, up, tally = column * stride, (column + 2) * MASK, zero, steps.at_best
        if fade is None:
            up = v.load(zero, cells, at)
            if bounds is not None:
                tally, alive = v.load(zero, cells, at + _TALLY), v.load(zero, cells, at + _ALIVE)
        else:
            gain = v.less_to_zero(gain, fade)
            if bounds is not None:
                alive = v.as_floor(v.full(zero, min(column + 1, bounds.most) + 1))
                v.store(alive, cells, at + _ALIVE)
        gains = v.where(gain, masks, upper.masks + ahead)
        first = _advance(first, alive, up, tally, gains, steps, same, bounds)
        if lower is None:
            last = first
        else:
            gains = v.where(gain, masks, lower.masks + ahead)
            last = _advance(last, alive, first.kept, first.tally, gains, steps, same, bounds)
        v.store(last.kept, cells, at)
        if bounds is not None:
            v.store(last.tally, cells, at + _TALLY)
    return v.maximum(first.tally, last.tally)


@inner
def decay(zero: Any, cells: Any, columns: int, steps: Moves, same: Any, bounds: Any) -> None:
    """The next row, for a page that no lane holds. No cell of it gains from its left neighbour."""
    diagonal, stride = zero, LANES if bounds is None else 3 * REGISTER
    for column in range(columns):
        v.keep_rolled(zero)
        at = column * stride
        up = v.load(zero, cells, at)
        cell, diagonal = _best_move(diagonal, up, None, steps, same), up
        if bounds is not None:
            tally, alive = v.load(zero, cells, at + _TALLY), v.load(zero, cells, at + _ALIVE)
            cell = _afresh(cell, tally, alive, steps)
        v.store(cell, cells, at)
