"""The methods of standard collections that hand out their elements, by the names that languages give them."""

from ctxls.code.languages.expressions import FUNCTION, MANY, MAP, OUTSIDE, TUPLE, UNKNOWN, Expr, either

_ONE = frozenset(
    "pop popleft shift get at first last peek poll next find findlast front back single firstordefault "
    "lastordefault singleordefault firstornull lastornull findfirst findany getfirst getlast removefirst "
    "removelast dequeue getmut popfront popback elementat min max orelse orelsethrow orelseget getornull".split()
)
_SAME = frozenset(
    "filter slice splice concat copy clone sort sorted tosorted reverse reversed toreversed values iter itermut "
    "intoiter iterator stream where orderby distinct skip take limit tolist toarray toset tovec rev cloned "
    "copied collect drain assequence asenumerable select reject uniq compact toa dup sortedby filternot "
    "orderbydescending thenby tomutablelist".split()
)
_VISITING = frozenset(
    "foreach map flatmap filtermap compactmap some every any all none anymatch allmatch findindex each "
    "removeif count sum position ifpresent mapnotnull maptoint selectmany sumof associateby groupby".split()
)
_LOOKUP = frozenset(
    "get pop setdefault getordefault remove getmut at fetch getvalue getvalueordefault computeifabsent getorput "
    "getorelse getoradd".split()
)


def collection_member(shape: Expr, name: str) -> Expr:
    word = name.replace("_", "").lower()
    if shape[0] == MAP:
        key, value = shape[1:]
        if word in _LOOKUP:
            return (FUNCTION, value)
        if word in ("values", "valuesmut", "intovalues"):
            return (MANY, value) if name == "Values" else (FUNCTION, (MANY, value))
        if word in ("keys", "keyset"):
            return (FUNCTION, (MANY, key))
        if word in ("items", "entries", "iter"):
            return (FUNCTION, (MANY, (TUPLE, key, value)))
        return (FUNCTION, shape if word in ("copy", "clone") else UNKNOWN)
    element = shape[1] if shape[0] == MANY else either(*shape[1:])
    callback = (FUNCTION, UNKNOWN, element, element if "sort" in word else OUTSIDE)
    if word in _ONE:
        return (FUNCTION, element, callback)
    if word in _SAME and name != "Select":
        return (FUNCTION, (MANY, element), callback)
    if word == "enumerate":
        return (FUNCTION, (MANY, (TUPLE, OUTSIDE, element)))
    if word == "reduce":
        return (FUNCTION, UNKNOWN, (FUNCTION, UNKNOWN, UNKNOWN, element))
    if word in _VISITING or name == "Select":
        return (FUNCTION, (MANY, UNKNOWN), callback)
    return (FUNCTION, OUTSIDE if word in ("join", "count", "index", "indexof") else UNKNOWN)
