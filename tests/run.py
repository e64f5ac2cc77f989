#!/usr/bin/env python3
"""Runs the tests in tests/test_*.py on all cores.

A filter keeps the tests whose full name (test_guard.Token.test_approves) contains it.
"""
import argparse
import os
import sys
import time
import unittest
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context
from pathlib import Path

TESTS = []  # filled before the workers fork, so that they need only an index


def flatten(suite):
    for item in suite:
        if isinstance(item, unittest.TestSuite):
            yield from flatten(item)
        else:
            yield item


def run_one(index):
    """Returns the test's name, its outcome, what to say about it, and its seconds."""
    test, result, started = TESTS[index], unittest.TestResult(), time.monotonic()
    unittest.TestSuite([test]).run(result)
    if not result.wasSuccessful():
        outcome, detail = "failed", "".join(f"{part}\n{trace}" for part, trace in result.failures + result.errors)
    elif result.skipped:
        outcome, detail = "skipped", result.skipped[0][1]
    else:
        outcome, detail = "passed", ""
    return test.id(), outcome, detail, time.monotonic() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filters", nargs="*")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("-v", "--verbose", action="store_true", help="name and time every test")
    parser.add_argument("-x", "--stop", action="store_true", help="stop at the first failure")
    args = parser.parse_args()

    found = flatten(unittest.defaultTestLoader.discover(str(Path(__file__).resolve().parent)))
    TESTS.extend(test for test in found if not args.filters or any(text in test.id() for text in args.filters))
    counts = {"passed": 0, "failed": 0, "skipped": 0}
    with ProcessPoolExecutor(args.jobs, mp_context=get_context("fork")) as pool:
        for future in as_completed([pool.submit(run_one, index) for index in range(len(TESTS))]):
            name, outcome, detail, seconds = future.result()
            counts[outcome] += 1
            if args.verbose or outcome != "passed":
                print(f"{outcome.upper()} {name} ({seconds:.1f} s)\n{detail}".rstrip(), flush=True)
            if args.stop and outcome == "failed":
                pool.shutdown(cancel_futures=True)
                break
    if counts["skipped"]:
        print(f"{counts['skipped']} skipped")
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    return 1 if counts["failed"] or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
