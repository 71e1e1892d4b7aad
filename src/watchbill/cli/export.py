"""`watchbill export`."""

import argparse
import os
from contextlib import ExitStack

import msgspec

from watchbill.auditing import inputs
from watchbill.auditing.export import Record, export_file
from watchbill.auditing.setup import setup_of
from watchbill.cli import CommandError, complain, emit
from watchbill.rules.rule import type_name
from watchbill.settings import load_settings, project_folder

_CHUNK = 1 << 16


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="transcripts, folders, or - for standard input")
    parser.add_argument("--type", type=type_name, help="judge every run by the rules for this type of agent")
    parser.add_argument("--json", action="store_true", help="accepted as by every command: the output is always JSONL")


def run(arguments: argparse.Namespace) -> int:
    setup = setup_of(load_settings(project_folder(os.getcwd())), agent_type=arguments.type)
    output, was_read = _Output(), False
    with ExitStack() as cleanup:
        for file in inputs.given(arguments.paths, cleanup):
            skipped = export_file(file, setup, output.write)
            output.flush()
            if skipped:
                complain(f"skipped {skipped.source}: {skipped.reason}")
            was_read = was_read or not skipped
    if not was_read:
        raise CommandError("nothing could be read")
    return 0


class _Output:
    def __init__(self) -> None:
        self._buffer = bytearray()
        self._encoder = msgspec.json.Encoder()
        self._fault: CommandError | None = None

    def write(self, record: Record) -> None:
        """It is called from within the reading of a file, where an error would pass for the file's."""
        self._encoder.encode_into(record, self._buffer, -1)
        self._buffer += b"\n"
        if len(self._buffer) > _CHUNK:
            self._send()

    def flush(self) -> None:
        self._send()
        if self._fault:
            raise self._fault

    def _send(self) -> None:
        try:
            emit(bytes(self._buffer))
        except CommandError as error:
            self._fault = error
        self._buffer.clear()
