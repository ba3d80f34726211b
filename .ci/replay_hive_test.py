"""Runs the replay of Hive's resourceplan.q, given as a command, against a fresh server."""

import subprocess
import sys
import tempfile
from pathlib import Path

from harness.server import Server

with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
    replay = subprocess.run([*sys.argv[1:], str(server.port)])
sys.exit(replay.returncode)
