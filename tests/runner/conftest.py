import os
import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    """`mlfound run` in a process of its own, in the test's folder."""

    def invoke(*arguments, cwd=tmp_path, **environment):
        command = [sys.executable, "-m", "mlfound_utils", "run", *map(str, arguments)]
        options = {"env": os.environ | environment, "encoding": "utf-8"}
        return subprocess.run(command, cwd=cwd, capture_output=True, **options)

    return invoke
