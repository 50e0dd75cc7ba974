% outcome(+Text): writes on one line what a goal writes, and its first solutions or its error.
% It runs unchanged in SWI-Prolog and in plbayes.
outcome(Text) :-
    with_output_to(atom(Written), catch(solutions(Text, Result), Ball, formal(Ball, Result))),
    \+ \+ ( numbervars(Result, 0, _), writeq(Result) ),
    ( Written == '' -> true ; write(' wrote '), writeq(Written) ),
    nl.

solutions(Text, Found) :-
    atom_to_term(Text, Goal, Bindings),
    values(Bindings, Values),
    findall(Values, limit(8, Goal), Found).

values([], []).
values([Name = Value | Bindings], Values) :-
    ( sub_atom(Name, 0, 1, _, '_') -> Values = Rest ; Values = [Value | Rest] ),
    values(Bindings, Rest).

formal(error(syntax_error(_), _), syntax_error) :- !.
formal(error(format(_), _), format_error) :- !.
formal(error(Formal, _), error(Formal)) :- !.
formal(Ball, thrown(Ball)).
