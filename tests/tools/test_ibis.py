"""Ibis, through Impala's port."""

import subprocess
from pathlib import Path

from harness.server import Server

PATIENCE = 600
SESSION = Path(__file__).with_name("ibis_session.py")


def test_an_analysts_session(tool, data_dir, tmp_path):
    python, environment = tool("ibis-python", "ibis")
    with Server(tmp_path, data_dirs=data_dir, impala_port=0) as server:
        done = subprocess.run(
            [python, SESSION, str(server.impala_port), data_dir],
            env=environment, capture_output=True, text=True, timeout=PATIENCE)
    assert not done.returncode and not done.stdout, done.stdout + done.stderr
