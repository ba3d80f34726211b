"""The manual and the sample settings say what the code does."""

import re
from contextlib import suppress

import pytest

from harness.client import ServerError
from harness.server import SOURCE

SPEC = re.compile(r'\{[A-Z]+\((\w+)[^)]*\),\s*"([^"]*)",\s*(RESTART|RELOAD),')


def read(path):
    return (SOURCE / path).read_text()


def sql_blocks(path):
    return re.findall(r"```sql\n(.*?)```", read(path), re.DOTALL)


@pytest.fixture(scope="module")
def settings():
    """Each setting's name and default, and whether it needs a restart."""
    source = read("src/base/settings.c")
    specs = [(name, default, when == "RESTART") for name, default, when in SPEC.findall(source)]
    assert len(specs) == len(re.findall(r", (RESTART|RELOAD),", source))
    return specs


def test_the_manual_lists_every_setting(settings):
    rows = re.findall(r"^\| `(\w+)`(\*?) \| `?([^|`]*)`? \|.*\|$", read("docs/server.md"), re.M)
    assert [(name, default, bool(star)) for name, star, default in rows] == settings


def test_the_sample_file_lists_every_setting_and_loads(settings, start_server, tmp_path):
    sample = read("etc/penstock.conf")
    assert re.findall(r"^#(\w+) = ?(.*)$", sample, re.M) == [spec[:2] for spec in settings]
    config = tmp_path / "penstock.conf"
    config.write_text(re.sub(r"(?m)^#(?=\w)", "", sample))
    assert start_server(arguments=["--config", str(config)]).connect().value("SELECT 1") == 1


def test_the_manual_lists_every_view_with_its_columns(admin):
    rows = re.findall(r"^\| `(\w+\.\w+)` \| (.*) \|$", read("docs/views.md"), re.M)
    assert {view.lower(): columns.lower().split(", ") for view, columns in rows} == {
        f"{database}.{view}": [name for name, _, _ in admin.run(f"DESCRIBE {database}.`{view}`")]
        for database in ["sys", "information_schema"]
        for view, in admin.run(f"SHOW TABLES IN {database}")}


def test_the_manual_lists_exactly_the_counters_that_are_reported(admin):
    table = read("docs/triggers.md").partition("## Counters")[2]
    listed = {name for cell in re.findall(r"^\| (`.*?) \|", table, re.M)
              for name in re.findall(r"`(\w+)`", cell)}
    stems = re.findall(r'"(\w*[A-Z])"', read("src/wm/plan/counter.c"))
    prefixes = re.findall(r'"(\w+_|)"', read("src/wm/plan/counter.c"))
    admin.script("CREATE RESOURCE PLAN p; CREATE TRIGGER p.t WHEN QUEUE_TIME > 1 DO LOG")
    reported = set()
    for name in {prefix + stem for prefix in prefixes for stem in stems}:
        with suppress(ServerError):
            admin.run(f"ALTER TRIGGER p.t WHEN {name} > 1 DO LOG")
            warnings = admin.run("ALTER RESOURCE PLAN p VALIDATE")
            if all("only a cluster reports" in str(warning) for warning in warnings):
                reported.add(name)
    assert listed == reported


def test_the_readme_example_runs(admin, data_dir):
    [example] = sql_blocks("README.md")
    admin.script(example.replace("/srv/data/sales", f"{data_dir}/numbers"))
    assert admin.run("SELECT path, alloc_fraction FROM sys.wm_pools ORDER BY 1") == [
        ("bi", 0.75), ("default", 0.25)]


def test_the_manual_examples_run(admin):
    admin.script(sql_blocks("docs/plans.md")[0] + "ALTER RESOURCE PLAN daytime DISABLE;"
                 + sql_blocks("docs/triggers.md")[0] + sql_blocks("docs/views.md")[0])
    assert admin.run("ALTER RESOURCE PLAN daytime VALIDATE") == []
    assert admin.run("SELECT * FROM sys.wm_pools_to_triggers") == [("daytime", "bi", "slow")]


def test_the_architecture_names_only_files_that_exist():
    paths = re.findall(r"`((?:src|sysdb|scripts)/[\w./-]*)`", read("docs/architecture.md"))
    assert paths and [path for path in paths if not (SOURCE / path).exists()] == []
