#!/usr/bin/env python3
"""Runs the tests in this folder on a cluster of their own, or on the one at $EBB_TEST_TRINO.

A filter keeps the tests whose full name contains it. Two run at a time, and those that kill the worker
come last, alone.
"""
import argparse
import contextlib
import os
import signal
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))

import twins  # noqa: E402
from cluster import Cluster  # noqa: E402


def passes(test):
    result, started = unittest.TestResult(), time.monotonic()
    test.run(result)
    outcome = "FAILED" if not result.wasSuccessful() else "SKIPPED" if result.skipped else "PASSED"
    traces = "".join(f"\n{part}\n{trace}" for part, trace in result.failures + result.errors)
    print(f"{outcome} {test.id()} ({time.monotonic() - started:.0f} s){traces}", flush=True)
    return result.wasSuccessful()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filters", nargs="*")
    filters = parser.parse_args().filters
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    modules = [unittest.defaultTestLoader.loadTestsFromName(path.stem) for path in sorted(HERE.glob("test_*.py"))]
    tests = [test for module in modules for case in module for test in case
             if not filters or any(text in test.id() for text in filters)]
    with contextlib.ExitStack() as stack:
        twins.TrinoTest.cluster = None if os.environ.get("EBB_TEST_TRINO") else stack.enter_context(Cluster())
        twins.TrinoTest.address = os.environ.get("EBB_TEST_TRINO") or twins.TrinoTest.cluster.address
        pool = ThreadPoolExecutor(2)
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        results = list(pool.map(passes, [test for test in tests if not test.alone]))
        results += [passes(test) for test in tests if test.alone]
    print(f"{sum(results)} passed, {len(results) - sum(results)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
