% The modes of the sorter in which pieces can be turned: the paper's, and two more predicates.

:- include(modes).

:- modeh(1, turn(+x, +y, +z, +orientation)).

:- modeb(1, turnable(+entity, +orientation)).
:- modeb(1, hole_at(-entity, +x, +y)).

% Only the effects of leaving a hole need to know where a filled hole is.
:- surcharge(hole_at/3, 4).

:- english(turnable(E, O), "E can be turned to O", "E cannot be turned to O").
:- english(hole_at(E, X, Y), "E is the hole at (X, Y)", "E is not the hole at (X, Y)").
:- english(turn(X, Y, Z, O), "turning (X, Y, Z) to O is legal", "the turn is not legal").
