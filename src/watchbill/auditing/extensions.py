"""Readers, detectors, rules and observables from other packages, found through entry points."""

import os
import sys
from functools import cache, partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from watchbill.evidence.detector import Detector
from watchbill.readers import Reader
from watchbill.rules import Observable, Rule, RuleError


class Extensions(Struct):
    readers: list[Reader] = []
    detectors: list[Detector[Any]] = []
    rules: list[Rule] = []
    observables: list[Observable] = []
    warnings: list[str] = []


@cache
def installed() -> Extensions:
    found = Extensions()
    if _any_declared():
        _load("watchbill.readers", Reader, found.readers, found.warnings)
        found.readers = [replace(each, recognises=partial(_asks, each)) for each in found.readers]
        _load("watchbill.detectors", Detector, found.detectors, found.warnings)
        faults: list[str] = []
        _load("watchbill.observables", Observable, found.observables, faults)
        _load("watchbill.rules", Rule, found.rules, faults)
        if faults:  # A run must never be judged by fewer rules than a person believes.
            raise RuleError(f"{faults[0]}. Fix or uninstall its package")
    return found


def _asks(reader: Reader, value: Any) -> bool:
    """A reader is shown files of every format, and one that trips over another's file must not cost it its audit."""
    try:
        return bool(reader.recognises(value))
    except Exception:
        return False


def _any_declared() -> bool:
    """Importing importlib.metadata takes a fifth of a short audit's time, so look for a reason to first."""
    for folder in filter(os.path.isdir, (entry or "." for entry in sys.path)):
        for name in os.listdir(folder) if os.access(folder, os.R_OK) else ():
            if name.endswith("-info") and os.path.isfile(path := os.path.join(folder, name, "entry_points.txt")):
                with open(path, "rb") as file:
                    if b"[watchbill." in file.read():
                        return True
    return False


def _load(group: str, shape: type, loaded: list[Any], warnings: list[str]) -> None:
    from importlib.metadata import entry_points

    for entry in sorted(entry_points(group=group), key=lambda entry: entry.name):
        try:
            extension = entry.load()
        except Exception as error:
            warnings.append(f"the plug-in '{entry.name}' can't be loaded ({type(error).__name__}: {error})")
            continue
        if isinstance(extension, shape):
            loaded.append(extension)
        else:
            warnings.append(f"the plug-in '{entry.name}' is not a {shape.__name__}")
