"""Other makers' writers of files, each as a process that takes requests."""

import json
import subprocess
from contextlib import contextmanager

from harness.server import SOURCE


@contextmanager
def requests_to(*command):
    with subprocess.Popen(command, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        def call(request):
            print(json.dumps(request, default=str), file=process.stdin, flush=True)
            assert process.stdout.readline()
        yield call


@contextmanager
def python_writer(peers):
    """Calls the functions of rewrite.py."""
    with requests_to(peers / "python", SOURCE / "tests/clients/rewrite.py") as call:
        yield lambda *words: call(words)


@contextmanager
def java_orc_writer(peers):
    jars = subprocess.check_output([peers / "jdbc-classpath"], text=True).strip()
    with requests_to(peers / "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", jars,
                     SOURCE / "tests/clients/WriteOrc.java") as call:
        yield lambda path, **file: call({"path": path, **file})
