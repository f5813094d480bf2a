"""Describes what Rust's standard library does with the project's values.

An `Option`, a `Result` and a cell are each read as a collection of one element.
"""

from ctxls.code.languages.expressions import ALL, ATTR, FUNCTION, MANY, MAP, OUTSIDE, SPACE, TUPLE, UNKNOWN, Expr


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PRELUDE = _words(
    "AsMut AsRef Box Clone Copy Default Drop Eq Err From Into IntoIterator Iterator None Ok Option Ord PartialEq "
    "PartialOrd Result Some String ToString TryFrom Vec drop"
)
PRIMITIVES = _words("bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize")
LOOP_ITEM = "<item>"  # a method that no source names: it returns the `Item` of an `IntoIterator`
# A primitive's value has the methods that the project's traits add to its type, and then those of any library's type.
# The empty tuple stands for the latter.
PRIMITIVE_VALUES: dict[str, Expr] = {name: (ALL, (SPACE, f"/rs:<{name}>"), (TUPLE,)) for name in PRIMITIVES}
MACROS = _words(
    "assert assert_eq assert_ne cfg compile_error concat dbg debug_assert debug_assert_eq debug_assert_ne env eprint "
    "eprintln file format format_args include include_bytes include_str line matches option_env panic print println "
    "stringify thread_local todo try unimplemented unreachable vec write writeln"
)
MARKER_TRAITS = _words("Clone Copy Debug Send Sized Sync Unpin")
POINTERS = _words(
    "Arc Box Cow Lazy LazyCell LazyLock ManuallyDrop MutexGuard Pin Rc Ref RefMut RwLockReadGuard RwLockWriteGuard"
)
CONTAINERS = _words(
    "AsRef BTreeSet BinaryHeap Cell DoubleEndedIterator ExactSizeIterator HashSet IntoIter IntoIterator Into Iter "
    "IterMut Iterator LinkedList Mutex OnceCell OnceLock Option Peekable Poll RefCell Result RwLock Stream Vec "
    "VecDeque Weak"
)
MAPS = _words("BTreeMap FxHashMap HashMap IndexMap")
# On the project's own types these methods are usually derived, and return the same type.
SELF_RETURNING = _words("as_mut as_ref borrow borrow_mut clone default from to_owned")

_RETURN_ELEMENT = _words(
    "borrow borrow_mut expect get_or_init get_or_insert get_or_insert_with into into_inner or_default or_insert "
    "or_insert_with remove swap_remove unwrap unwrap_or unwrap_or_default unwrap_or_else unwrap_unchecked"
)
_RETURN_ELEMENTS = _words(
    "as_deref as_deref_mut as_mut as_ref as_slice back by_ref chain clone cloned collect context copied drain "
    "entry filter find first first_mut front fuse get get_mut inspect into_iter into_values iter iter_mut last "
    "last_mut lock map_err max max_by_key min min_by_key next next_back nth ok ok_or ok_or_else or or_else peek "
    "peekable pop pop_back pop_front read rev skip skip_while step_by take take_while to_owned to_vec upgrade values "
    "values_mut with_context write"
)
_PASS_NO_ELEMENT = _words("get_or_init get_or_insert_with map_err ok_or_else or_else unwrap_or_else with_context")
_TRANSFORMING = _words("and_then filter_map find_map flat_map map map_while position")
_VISITING = _words(
    "all any clear contains contains_key count extend for_each insert is_empty is_err is_none is_ok is_ok_and "
    "is_some is_some_and len push push_back retain sort sort_by sort_by_key"
)


def collection_member(shape: Expr, name: str) -> Expr | None:
    """Return what a method of a standard collection, iterator, `Option` or tuple is, or None if it is unknown."""
    if shape == (TUPLE,):
        return (ATTR, OUTSIDE, name)
    if shape[0] == TUPLE:
        return (FUNCTION, shape) if name == "clone" else None
    element = shape[-1]
    if shape[0] == MAP:
        if name in ("iter", "iter_mut", "into_iter", "drain", "keys"):
            return (FUNCTION, (MANY, shape[1] if name == "keys" else (TUPLE, *shape[1:])))
        if name in ("clone", "remove", "retain"):
            return (FUNCTION, (MANY, element) if name == "remove" else shape)
    passed = UNKNOWN if name in _PASS_NO_ELEMENT else element
    callback = (FUNCTION, UNKNOWN, passed, passed)
    if name in _RETURN_ELEMENT:
        return (FUNCTION, element, callback)
    if name in _RETURN_ELEMENTS:
        return (FUNCTION, (MANY, element), callback)
    if name in ("enumerate", "zip"):
        return (FUNCTION, (MANY, (TUPLE, element, UNKNOWN) if name == "zip" else (TUPLE, OUTSIDE, element)))
    if name in ("map_or", "map_or_else"):
        return (FUNCTION, UNKNOWN, UNKNOWN, callback)
    if name in _TRANSFORMING or name in _VISITING:
        return (FUNCTION, (MANY, UNKNOWN) if name in _TRANSFORMING else UNKNOWN, callback)
    return None
