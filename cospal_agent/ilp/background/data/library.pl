% Predicates that Prolog systems supply, and that need nothing but rules. A task's own definition wins.

not(Goal) :- \+ Goal.
once(Goal) :- call(Goal), !.
ignore(Goal) :- (Goal -> true ; true).
forall(Condition, Goal) :- \+ (Condition, \+ Goal).
phrase(Rule, List) :- call(Rule, List, []).
phrase(Rule, List, Rest) :- call(Rule, List, Rest).
_ ^ Goal :- call(Goal).
setof(Each, Goal, Set) :- bagof(Each, Goal, Bag), sort(Bag, Set).

aggregate_all(count, Goal, Count) :- findall(x, Goal, Bag), length(Bag, Count).
aggregate_all(bag(Each), Goal, Bag) :- findall(Each, Goal, Bag).
aggregate_all(set(Each), Goal, Set) :- findall(Each, Goal, Bag), sort(Bag, Set).
aggregate_all(sum(Each), Goal, Sum) :- findall(Each, Goal, Bag), sum_list(Bag, Sum).
aggregate_all(max(Each), Goal, Max) :- findall(Each, Goal, Bag), max_list(Bag, Max).
aggregate_all(min(Each), Goal, Min) :- findall(Each, Goal, Bag), min_list(Bag, Min).

% Constraints are solved only where their values are known.
A #= B :- (var(A) -> A is B ; B1 is A, (var(B) -> B = B1 ; B1 =:= B)).
plus(A, B, Sum) :- (var(A) -> A is Sum - B ; var(B) -> B is Sum - A ; Sum is A + B).
abs(Number, Size) :- Size is abs(Number).

functor(Term, Name, Arity) :- Term =.. [Name|Arguments], length(Arguments, Arity).
arg(Place, Term, Argument) :- Term =.. [_|Arguments], nth1(Place, Arguments, Argument).
atom_number(Atom, Number) :- name(Atom, Codes), name(Read, Codes), number(Read), Number = Read.
sub_atom(Atom, Before, Length, After, Part) :-
    atom_concat(Front, Rest, Atom), atom_length(Front, Before),
    atom_concat(Part, Back, Rest), atom_length(Part, Length), atom_length(Back, After).

memberchk(Member, List) :- member(Member, List), !.
last(List, Last) :- reverse(List, [Last|_]).
nextto(A, B, List) :- append(_, [A, B|_], List).
select(Member, List, Rest) :- append(Front, [Member|Back], List), append(Front, Back, Rest).
delete(List, Member, Rest) :- findall(M, (member(M, List), M \= Member), Rest).
subtract(List, Others, Rest) :- findall(M, (member(M, List), \+ member(M, Others)), Rest).
intersection(List, Others, Both) :- findall(M, (member(M, List), memberchk(M, Others)), Both).
union(List, Others, Either) :- subtract(List, Others, Own), append(Own, Others, Either).
subset(List, Others) :- subtract(List, Others, []).
numlist(Low, High, List) :- Low =< High, findall(N, between(Low, High, N), List).
sumlist(List, Sum) :- sum_list(List, Sum).
min_list(List, Min) :- findall(N, (member(M, List), N is M), Numbers), msort(Numbers, [Min|_]).
max_list(List, Max) :- findall(N, (member(M, List), N is M), Numbers), msort(Numbers, Up), last(Up, Max).
min_member(Min, List) :- msort(List, [Min|_]).
max_member(Max, List) :- msort(List, Up), last(Up, Max).
include(Goal, List, Kept) :- findall(M, (member(M, List), once(call(Goal, M))), Kept).
exclude(Goal, List, Kept) :- findall(M, (member(M, List), \+ call(Goal, M)), Kept).

permutation([], []).
permutation(List, [First|Rest]) :- select(First, List, Others), permutation(Others, Rest).
maplist(_, []).
maplist(Goal, [A|As]) :- call(Goal, A), maplist(Goal, As).
maplist(_, [], []).
maplist(Goal, [A|As], [B|Bs]) :- call(Goal, A, B), maplist(Goal, As, Bs).
foldl(_, [], Result, Result).
foldl(Goal, [A|As], Start, Result) :- call(Goal, A, Start, Next), foldl(Goal, As, Next, Result).
