"""Running the two commands as a user does."""

import json
import subprocess
import sysconfig
from pathlib import Path


def run(command, *arguments, status=0, cwd=None, timeout=300):
    """Run `structured-rl` or `structured-rl-check`, and check its status and that it shows no traceback."""
    script = Path(sysconfig.get_path("scripts"), command)
    done = subprocess.run(
        [script, *map(str, arguments)], capture_output=True, encoding="utf-8", cwd=cwd, timeout=timeout
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def run_json(command, *arguments, **options):
    return json.loads(run(command, *arguments, "--json", **options).stdout)
