% What the agent may say about a move, as Progol mode declarations.
% +type is an input, -type an output and #type a constant. Recall 1 says that the inputs fix the outputs.

:- modeh(1, move(+x, +y, +z, +x, +y, +z)).

:- modeb(1, position(-entity, +x, +y, +z)).
:- modeb(1, position(+entity, -x, -y, -z)).
:- modeb(1, free_position(+x, +y, +z)).
:- modeb(1, is_hole(+entity)).
:- modeb(*, hole_shape_match(+entity, -entity)).
:- modeb(1, orientation(+entity, -orientation)).
:- modeb(1, inc_x(+x, -x)).
:- modeb(1, inc_x(-x, +x)).
:- modeb(1, inc_y(+y, -y)).
:- modeb(1, inc_y(-y, +y)).
:- modeb(1, inc_z(+z, -z)).
:- modeb(1, inc_z(-z, +z)).
:- modeb(1, +x = #x).
:- modeb(1, +y = #y).
:- modeb(1, +z = #z).

% Any literal may be negated, equalities included.
:- set(negation, all).

% Extra bits for each use of a predicate. Sideways neighbours are suspected last.
:- surcharge(inc_x/2, 5).
:- surcharge(inc_y/2, 5).

% What stands in a cell, and how it is turned, are suspected first, and holes a little later.
:- surcharge(position/4, -1).
:- surcharge(free_position/3, -1).
:- surcharge(orientation/2, -1).
:- surcharge(is_hole/1, 1).

% How a literal reads when it holds, and when it does not.
:- english(position(E, X, Y, Z), "E is at (X, Y, Z)", "E is not at (X, Y, Z)").
:- english(free_position(X, Y, Z), "(X, Y, Z) is free", "(X, Y, Z) is not free").
:- english(is_hole(E), "E is a hole", "E is not a hole").
:- english(hole_shape_match(P, H), "H is a hole of the shape of P", "H is not a hole of the shape of P").
:- english(orientation(E, O), "E is turned to O", "E is not turned to O").
:- english(inc_x(A, B), "B is one more than A", "B is not one more than A").
:- english(inc_y(A, B), "B is one more than A", "B is not one more than A").
:- english(inc_z(A, B), "B is just above A", "B is not just above A").
:- english(move(A, B, C, D, E, F), "a move from (A, B, C) to (D, E, F) is legal", "the move is not legal").
