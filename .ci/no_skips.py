"""Run the tests that match a pattern. Here everything is installed, so a skip is a failure."""

import sys
import unittest

sys.path.insert(0, ".")
tests = unittest.defaultTestLoader.discover("tests", pattern=sys.argv[1])
result = unittest.TextTestRunner().run(tests)
for test, reason in result.skipped:
    print(f"skipped: {test}: {reason}", file=sys.stderr)
sys.exit(not (result.testsRun and result.wasSuccessful() and not result.skipped))
