"""Finds the formats: in this package's modules, and in other packages' entry points."""

import inspect
import pkgutil
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from traceback import extract_tb
from typing import Any, TypeVar

from redshank.errors import InputError, RedshankError
from redshank.readers.account import Account
from redshank.readers.base import Format
from redshank.readers.files import DAMAGE, InputFile

ENTRY_POINTS = "redshank.readers"
Kind = TypeVar("Kind", bound=Format[Any])

_REMEDY = "Update or uninstall the package that gives it"


def formats_in(package: str) -> tuple[type[Any], ...]:
    """The formats that the modules of `package` define, in the order in which to try them."""
    found = pkgutil.iter_modules(import_module(package).__path__, f"{package}.")
    formats = [
        each
        for module in found
        for each in vars(import_module(module.name)).values()
        if _is_format(each) and each.__module__ == module.name
    ]
    return tuple(sorted(formats, key=lambda each: each.order))


def with_plug_ins(
    built_in: Iterable[type[Kind]], kind: type[Any], account: Account, *arguments: Any
) -> list[Kind]:
    """An instance of each built-in format and of each plug-in of that `kind`, in order.

    A plug-in that cannot be used is left out, and noted in `account.broken_readers`.
    """
    formats = [each(*arguments) for each in built_in]
    for point in _entry_points():
        label = f'the reader plug-in "{point.name}" ({point.value})'
        problem = None
        try:
            if not _is_format(plug_in := point.load()):
                problem = "is not a format class with a name and all its methods"
            elif issubclass(plug_in, kind) and plug_in.name in (each.name for each in formats):
                problem = f'has the name of another format, "{plug_in.name}"'
            elif issubclass(plug_in, kind):
                formats.append(_guarded(plug_in, label)(*arguments))
        except Exception as error:
            problem = f"cannot be loaded ({type(error).__name__}: {error})"
        if problem:
            account.broken_readers[label] = InputError(label, problem, _REMEDY)
    return sorted(formats, key=lambda each: each.order)


@cache
def _entry_points() -> list[Any]:
    from importlib.metadata import entry_points

    return sorted(entry_points(group=ENTRY_POINTS), key=lambda point: (point.name, point.value))


def _is_format(value: Any) -> bool:
    is_class = inspect.isclass(value) and issubclass(value, Format)
    return is_class and hasattr(value, "name") and not inspect.isabstract(value)


def _guarded(plug_in: type[Any], label: str) -> type[Any]:
    """`plug_in`, made so that a fault in its code costs no more than the file in hand."""

    class Guarded(plug_in):  # type: ignore[misc]
        def recognises(self, file: InputFile, start: str) -> bool:
            try:
                return bool(super().recognises(file, start))
            except Exception as error:
                problem = f"failed to judge {file.name} ({_cause(error)})"
                self.account.broken_readers.setdefault(label, InputError(label, problem, _REMEDY))
                return False

        def read(self, file: InputFile) -> Iterator[Any]:
            try:
                yield from super().read(file)
            except Exception as error:
                is_known = isinstance(error, (InputError, OSError, *DAMAGE))
                if is_known or type(error) is RedshankError:  # The latter is for a full disk.
                    raise
                raise file.error(f"made {label} fail ({_cause(error)})", _REMEDY) from None

    return Guarded


def _cause(error: Exception) -> str:
    """The kind of error and its place in the code. Its message could quote a chat."""
    last = extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(last.filename).name}, line {last.lineno}"
