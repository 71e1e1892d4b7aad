"""`watchbill brief`."""

import argparse
import os
from contextlib import ExitStack

import msgspec

from watchbill.auditing import inputs
from watchbill.auditing.briefs import brief_of
from watchbill.auditing.setup import setup_of
from watchbill.cli import CommandError, complain, emit
from watchbill.report.brief import page_of
from watchbill.results import Skipped
from watchbill.settings import load_settings, project_folder


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("transcript", metavar="RUN", help="the run's transcript, or - for standard input")
    parser.add_argument(
        "--run", metavar="ID", help="in a file of several runs, the start of its id (default: the last)"
    )
    parser.add_argument("--json", action="store_true", help="the same parts as JSON")


def run(arguments: argparse.Namespace) -> int:
    setup = setup_of(load_settings(project_folder(os.getcwd())))
    with ExitStack() as cleanup:
        files = list(inputs.given([arguments.transcript], cleanup))
        if len(files) != 1:
            raise CommandError(f"{arguments.transcript} holds {len(files):,} transcripts. Name one")
        outcome = brief_of(files[0], setup, arguments.run)
    if isinstance(outcome, Skipped):
        raise CommandError(f"{outcome.source}: {outcome.reason}")
    brief, runs = outcome
    if len(runs) > 1 and not arguments.run:
        complain(f"this is the last of the file's {len(runs):,} runs. --run picks another")
    for problem in next(run for run in runs if run.id == brief.run).problems[:3]:
        complain(f"the brief may lack something: {problem.reason}")
    page = page_of(brief)
    fields = {"schema": 1, "run": page.run, **page.parts, "left_out": page.left_out}
    emit(msgspec.json.encode(fields) + b"\n" if arguments.json else page.text.encode())
    return 0
