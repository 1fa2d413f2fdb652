"""Cython's pure Python mode, as mypy should see it."""

import builtins
from array import array
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, TypeVar, overload
from typing import final as final

_T = TypeVar("_T")

compiled: bool
int: TypeAlias = builtins.int
bint: TypeAlias = bool
Py_ssize_t: TypeAlias = builtins.int
Py_UCS4: TypeAlias = str

def cclass(definition: _T) -> _T: ...
def cfunc(definition: _T) -> _T: ...
def ccall(definition: _T) -> _T: ...
def inline(definition: _T) -> _T: ...
def exceptval(value: object = ..., *, check: bool = ...) -> Callable[[_T], _T]: ...
@overload
def declare(kind: type[_T], value: _T = ..., *, visibility: str = ...) -> _T: ...
@overload
def declare(kind: Literal["object"], *, visibility: str = ...) -> Any: ...
def address(item: builtins.int) -> bytes: ...
def cast(kind: type[_T], value: object) -> _T: ...

class _View:
    def __getitem__(self, dimensions: slice) -> type[array[builtins.int]]: ...

sint: _View
slonglong: _View
longlong: TypeAlias = builtins.int
p_char: TypeAlias = bytes
