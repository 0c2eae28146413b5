"""The radix of `score * radix + count`. The smaller it is, the narrower the lanes can be.

It need not exceed the counts, only their spread. A pair's count is at least `best / match`, and a
column adds at most 1. So with `spare = columns - best / match`, a count that still matters in
column `j` lies between `j - spare` and `j`. Under a radix above `spare`, a value that is taken for
a higher score than it has reads as a count below that range, and stays below it to the end.
"""

from typing import Any, NamedTuple

from dask_seqclust.runtime.jit import inner
from dask_seqclust.sessions.align import vectors as v


class Bounds(NamedTuple):
    """What holds for every lane of a group."""

    most: int  # no count is higher
    columns: int  # or fewer, where that leaves each lane a `spare` of `most`
    shift: int  # divides by the score of a match, or by a little more
    ceiling: int  # no value is higher


@inner
def bounds_of(highest: int, most: int, columns: int, match: int, penalty: int) -> Bounds:
    """For best scores up to `highest`, and the larger of the two penalties."""
    shift = v.bit_length(match - 1)
    span = (columns + 1) << shift
    worst = min(highest, max(0, span - penalty) // 2)  # the radix falls as the score rises
    scored = min((worst + penalty) * (span - worst) >> shift, (highest + penalty) * (most + 1))
    ceiling = max(scored, (match + penalty) * (most + 1)) + most
    return Bounds(most, min(columns, most + highest), shift, ceiling)


@inner
def radix_for(best: Any, bounds: Bounds) -> Any:
    """Each lane's own, given its best score, which is at least 1."""
    one = v.full(best, 1)
    least = v.add(v.shift_right(v.subtract(best, one), v.full(best, bounds.shift)), one)
    spare = v.less_to_zero(v.full(best, bounds.columns), least)
    return v.add(v.minimum(spare, v.full(best, bounds.most)), one)
