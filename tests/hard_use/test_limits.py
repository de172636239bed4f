import json
import re
import subprocess
import sys
import tempfile

import pytest

from tests.hard_use import past_limits


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files and a cap on memory")
def test_a_request_past_a_limit_is_refused_by_name_within_4_gb():
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, past_limits.__file__]
        answers = json.loads(subprocess.check_output(command, cwd=folder))
    assert list(answers) == list(past_limits.REQUESTS)
    wrong = {
        words: message
        for words, (refused, message) in answers.items()
        if not (refused and re.search(words, message))
    }
    assert not wrong, json.dumps(wrong, indent=1)
