"""A dbt project in a folder, and the real dbt to run on it."""

import json
import shutil
import subprocess
from pathlib import Path

PATIENCE = 900


class DbtProject:
    """Starts as a copy of the `parts`, which are folders beside this file.

    `variables` are those of every run.
    """

    def __init__(self, dbt, folder, parts, variables, **target):
        self.program, self.environment = dbt
        self.folder = folder
        self.variables = variables
        for part in parts:
            shutil.copytree(Path(__file__).parent / part, folder, dirs_exist_ok=True)
        profile = {"shop": {"target": "test", "outputs": {"test": {"host": "127.0.0.1", **target}}}}
        (folder / "profiles.yml").write_text(json.dumps(profile))

    def run(self, *arguments, fails=False, **variables):
        """Gives the status of each node by its name."""
        results = self.folder / "target" / "run_results.json"
        results.unlink(missing_ok=True)
        done = subprocess.run(
            [self.program, "--no-version-check", "--no-use-colors", *arguments,
             "--vars", json.dumps({**self.variables, **variables})],
            cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=PATIENCE)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        nodes = json.loads(results.read_text())["results"] if results.exists() else []
        return {node["unique_id"].split(".")[2]: node["status"] for node in nodes}

    def catalog(self):
        """What `dbt docs generate` finds, by each relation's name."""
        self.run("docs", "generate", "--no-compile")
        nodes = json.loads((self.folder / "target" / "catalog.json").read_text())["nodes"]
        return {node["metadata"]["name"]: node for node in nodes.values()}
