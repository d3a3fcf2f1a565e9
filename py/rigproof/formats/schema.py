"""The one reader of typed files: parsed JSON or TOML into dataclasses, checked against their type hints.

A field's metadata may hold a `description`, and the range `ge` to `le`. A hint may be `Annotated` with a `Form`.
A `__post_init__` may raise an ArgumentError whose text begins with the key at fault.
The live scene's first step imports this module, so it must not import NumPy.
"""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import MISSING, Field, fields, is_dataclass
from functools import cache
from itertools import repeat
from operator import call
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from rigproof.errors import ArgumentError, InputError, suggest

ErrorAt = Callable[[Sequence[str | int], str, str], InputError]  # from a key path, a cause and a fix
_Reader = Callable[[Any], Any]


class SchemaError(TypeError):
    """A value does not fit its type. `path` grows as the error passes out through each list and object."""

    def __init__(self, cause: str, cure: str = "", *path: str | int) -> None:
        super().__init__(cause)
        self.cause, self.cure, self.path = cause, cure, path
        self.is_generic = False  # it names only a JSON type, so a Form or a field's description can say more

    def under(self, key: str | int) -> "SchemaError":
        self.path = (key, *self.path)
        return self


class Form(NamedTuple):
    """What a type hint cannot say of a value, as in `Annotated[float, Form("a length", "Give it in metres.")]`."""

    noun: str = ""  # for the message: `"far" is not a length`
    cure: str = ""
    test: Callable[[Any], object] | None = None  # of the value once it is read
    prepare: _Reader | None = None  # turns other spellings into the hinted one; it may raise SchemaError
    lenient: bool = False  # a field whose value does not fit keeps its default


class Dialect(NamedTuple):
    """What holds throughout one format."""

    largest: float | None  # of any number, either side of 0; None takes numbers as they are, unchecked
    ignores: Callable[[str, Any, Collection[str]], bool] | None = None  # an unknown key, its value, the absent keys
    null_is_absent: bool = False
    advice: str = ""  # follows every fix

    def read(self, kind: Any, value: Any, error_at: ErrorAt, path: Sequence[str | int] = ()) -> Any:
        """`value`, which is at `path` in its file, as a `kind`. Raises InputError for the first thing that is wrong."""
        try:
            return _reader(kind, self)(value)
        except SchemaError as error:
            cure = f"{error.cure or 'Correct it.'} {self.advice}".rstrip()
            raise error_at((*path, *error.path), error.cause, cure) from None


def restore(kind: Any, value: Any) -> Any:
    """The inverse of `plain`, for what Rigproof itself wrote. Raises TypeError if `value` is not a `kind`."""
    return _reader(kind, Dialect(None))(value)


def plain(value: Any) -> Any:
    """Dataclasses as JSON values. A field that has its default is left out."""
    if is_dataclass(value):
        own = ((each, getattr(value, each.name)) for each in _keys(value))
        return {each.name: plain(item) for each, item in own if each.default is MISSING or item != each.default}
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def _keys(kind: Any) -> list[Field[Any]]:
    """A field with `is_key` false in its metadata is no part of the file."""
    return [each for each in fields(kind) if each.metadata.get("is_key", True)]


def refuse_newer(top: Any, error_at: ErrorAt, noun: str, newest: int) -> None:
    """Call this first: the keys of a later version would otherwise be reported as misspelt."""
    if isinstance(top, dict) and isinstance(version := top.get("version"), int | float) and version > newest:
        cause = f"this is a version {shown(version)} {noun}, and this Rigproof reads up to version {newest}"
        raise error_at(["version"], cause, "Update Rigproof.")


def one_of(names: Sequence[Any], noun: str) -> Form:
    """For a name from a list that a `Literal` cannot hold. A wrong one is answered with the nearest."""

    def known(name: Any) -> Any:
        if name not in names:
            raise SchemaError(f"{shown(name)} is not {noun}", suggest(str(name)[:60], map(str, names)))
        return name

    return Form(prepare=known)


def shown(value: Any) -> str:
    """A value for a message, as it was typed if that is short."""
    try:
        text = json.dumps(value[:60] if isinstance(value, str) else value, ensure_ascii=False, default=str)
    except (RecursionError, ValueError):
        return "this"
    return text.encode(errors="backslashreplace").decode() if isinstance(value, str) or len(text) <= 40 else "this"


Version = Annotated[float, Form("a version number", "Write 1.", lambda version: version >= 1)]


def _not_a(noun: str, value: Any, cure: str) -> SchemaError:
    error = SchemaError(f"{shown(value)} is not {noun}", cure)
    error.is_generic = True
    return error


@cache
def _reader(kind: Any, dialect: Dialect) -> _Reader:
    """Hints are looked at once for each type, and not for each value: a drawing can have a million points."""
    origin, inner = get_origin(kind), get_args(kind)
    if kind is Any:
        return lambda value: value
    if kind in (float, int):
        return _number(kind, dialect.largest)
    if kind is str:
        return _instance(str, "text", "Put it in double quotes.")
    if kind is bool:
        return _instance(bool, "true or false", "Write true or false, without quotes.")
    if origin is Annotated:
        return _formed(_reader(inner[0], dialect), *inner[1:])
    if origin is Literal:
        return _formed(_reader(Any, dialect), one_of(inner, "a value of this key"))
    if origin in (Union, UnionType):
        return _union(inner, dialect)
    if origin in (dict, Mapping):
        return _mapping(_reader(inner[0], dialect), _reader(inner[1], dialect), dialect)
    if origin in (list, tuple):
        return _sequence(origin, (inner[0], ...) if origin is list else inner, dialect)
    if is_dataclass(kind):
        return _record(kind, dialect)
    return _sequence(kind._make, tuple(_hints(kind).values()), dialect)  # a named tuple


def _instance(kind: type, noun: str, cure: str) -> _Reader:
    def read(value: Any) -> Any:
        if not isinstance(value, kind):
            raise _not_a(noun, value, cure)
        return value

    return read


def _object(keys: Sequence[str]) -> _Reader:
    return _instance(dict, "an object", "Write it as {" + ", ".join(f'"{key}": ...' for key in keys) + "}.")


def _number(kind: type, largest: float | None) -> _Reader:
    noun = "a number" if kind is float else "a whole number"

    def read(value: Any) -> Any:
        if largest is None and isinstance(value, (int, kind)):
            return value
        if largest is None or type(value) not in (int, float):
            raise _not_a(noun, value, "Write a number, without quotes or a unit.")
        if not abs(value) <= largest:  # true of NaN too
            raise SchemaError("this number is out of range", f"Keep it within ±{largest:,.15g}.")
        if kind is int and value % 1:
            raise _not_a(noun, value, "Round it.")
        return kind(value)

    return read


def _formed(read_inner: _Reader, *forms: Form) -> _Reader:
    noun, cure, test, prepare, lenient = forms[-1]
    read_inner = _formed(read_inner, *forms[:-1]) if forms[:-1] else read_inner

    def read(value: Any) -> Any:
        try:
            result = read_inner(prepare(value) if prepare else value)
            if test is None or test(result):
                return result
        except SchemaError as error:
            if not lenient and not (noun and error.is_generic):
                raise
        if lenient:
            return MISSING
        raise SchemaError(f"{shown(value)} is not {noun}", cure)

    return read


def _sequence(make: _Reader, kinds: tuple[Any, ...], dialect: Dialect) -> _Reader:
    readers, any_length = [_reader(kind, dialect) for kind in kinds if kind is not ...], ... in kinds
    noun = "a list" if any_length else f"a list of {len(kinds)} {'numbers' if {*kinds} <= {float, int} else 'items'}"
    cure = "Write it between [ and ]." if any_length else f"Write {len(kinds)}, with commas, between [ and ]."

    def read(value: Any) -> Any:
        if not isinstance(value, (list, tuple)) or not (any_length or len(value) == len(readers)):
            raise _not_a(noun, value, cure)
        items: list[Any] = []
        try:
            items += map(call, repeat(readers[0]) if any_length else readers, value)
        except SchemaError as error:
            raise error.under(len(items)) from None  # those before the wrong one have been added
        return make(items)

    return read


def _mapping(read_key: _Reader, read_item: _Reader, dialect: Dialect) -> _Reader:
    as_object = _object(["NAME"])

    def read(value: Any) -> Any:
        items = {}
        for key, item in as_object(value).items():
            try:
                if item is not None or not dialect.null_is_absent:
                    read_key(key)
                    items[key] = read_item(item)
            except SchemaError as error:
                raise error.under(key) from None
        return items

    return read


def _record(kind: Any, dialect: Dialect) -> _Reader:
    known = {each.name: each for each in _keys(kind)}
    required = [name for name, each in known.items() if each.default is each.default_factory is MISSING]
    as_object = _object(required or list(known)[:1])
    reader_of = cache(lambda name: _field(known[name], _hints(kind)[name], dialect))  # late: most keys are never given

    def read(value: Any) -> Any:
        for key in as_object(value):  # first, because a misspelt key is also a missing one
            if key not in known and not (dialect.ignores and dialect.ignores(key, value[key], known.keys() - value)):
                raise SchemaError(f"there is no key {shown(key)} here", suggest(key[:60], known), key)
        given = {}
        for key in filter(known.__contains__, value):
            try:
                if (item := reader_of(key)(value[key])) is not MISSING:
                    given[key] = item
            except SchemaError as error:
                if value[key] is not None or not dialect.null_is_absent:
                    raise error.under(key) from None
        if missing := [key for key in required if key not in given]:
            raise _missing(missing, _hints(kind)[missing[0]], _about(known[missing[0]]))
        try:
            return kind(**given)
        except ArgumentError as error:
            raise SchemaError(str(error), "", *known.keys() & str(error).split()[:1]) from None

    return read


def _field(field: Field[Any], kind: Any, dialect: Dialect) -> _Reader:
    read_inner, low, high = _reader(kind, dialect), field.metadata.get("ge"), field.metadata.get("le")
    if "form" in field.metadata:
        read_inner = _formed(read_inner, field.metadata["form"])

    def read(value: Any) -> Any:
        try:
            result = read_inner(value)
        except SchemaError as error:
            if error.is_generic:
                error.cure = f"{error.cure} {_about(field)}".rstrip()
            error.is_generic = False  # a Form round the whole object would say less than this does
            raise
        if result is not None and low is not None and result < low:
            raise SchemaError(f"this must be at least {low:g}", _about(field))
        if result is not None and high is not None and result > high:
            raise SchemaError(f"this must be at most {high:g}", _about(field))
        return result

    return read


def _about(field: Field[Any]) -> str:
    return f'About "{field.name}": {field.metadata["description"]}' if "description" in field.metadata else ""


def _missing(keys: Sequence[str], kind: Any, about: str = "") -> SchemaError:
    origin, inner = get_origin(kind), get_args(kind)
    how = suggest("", inner) if origin is Literal else inner[-1].cure if origin is Annotated else ""
    add = f"Add it, and also {', '.join(map(shown, keys[1:]))}." if keys[1:] else "Add it."
    return SchemaError(f'the key "{keys[0]}" is missing', " ".join(filter(None, (add, how, about))))


def _union(kinds: tuple[Any, ...], dialect: Dialect) -> _Reader:
    members = [kind for kind in kinds if kind is not NoneType]
    tagged = len(members) > 1 and all(map(is_dataclass, members)) and _tagged(members, dialect)
    readers = [tagged] if tagged else [_reader(kind, dialect) for kind in members]

    def read(value: Any) -> Any:
        if value is None and NoneType in kinds:
            return None
        errors = []
        for read_member in readers:
            try:
                return read_member(value)
            except SchemaError as error:
                errors.append(error)
        # An object was meant as the dataclass, if there is one, and any other value as something else.
        meant = [is_dataclass(kind) == isinstance(value, dict) for kind in members]
        raise errors[meant.index(True) if any(meant) else 0]

    return read


def _tagged(kinds: Sequence[Any], dialect: Dialect) -> _Reader | None:
    """Dataclasses that share a `Literal` field are told apart by it, so that an error speaks of one of them alone."""
    tags = (name for name in _hints(kinds[0]) if all(get_origin(_hints(kind).get(name)) is Literal for kind in kinds))
    if (tag := next(tags, None)) is None:
        return None
    as_object = _object([tag])
    by_word = {word: kind for kind in kinds for word in get_args(_hints(kind)[tag])}
    noun = getattr(kinds[0], "noun", tag)  # a class variable may name the family, for messages
    instead = getattr(kinds[0], "instead", {})  # and another may say what to write for a word that people try
    default = next((getattr(kind, tag) for kind in kinds if hasattr(kind, tag)), None)

    def read(value: Any) -> Any:
        if (word := as_object(value).get(tag, default)) is None:
            raise _missing([tag], Literal[tuple(by_word)])
        if not isinstance(word, str) or word not in by_word:
            cure = instead.get(str(word).casefold()) or suggest(str(word)[:60], by_word)
            raise SchemaError(f"there is no {noun} {shown(word)}", cure, tag)
        return _reader(by_word[word], dialect)(value)

    return read


@cache
def _hints(kind: Any) -> dict[str, Any]:
    """As they are written, so none may be in quotes: `get_type_hints` would slow the live scene's start."""
    return {each.name: each.type for each in fields(kind)} if is_dataclass(kind) else kind.__annotations__
