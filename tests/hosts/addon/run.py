"""Runs the tests in this folder inside Blender. ONLY chooses them by a part of their names."""

import os
import sys
import unittest

sys.dont_write_bytecode = True
loader = unittest.TestLoader()
loader.testNamePatterns = [f"*{part}*" for part in os.environ.get("ONLY", "").split(",")]
result = unittest.TextTestRunner(stream=sys.stdout, verbosity=2).run(loader.discover(os.path.dirname(__file__)))
bad, skipped = len(result.failures) + len(result.errors), len(result.skipped)
print(f"{result.testsRun - bad - skipped} successes / {len(result.failures)} failures / {len(result.errors)} errors"
      f" / {skipped} pending")
assert result.wasSuccessful() and result.testsRun
