"""An ordinary nightly script of Hive's, run as a scheduler would."""

import subprocess

import pytest

from harness.client import PATIENCE
from harness.server import BUILD, SOURCE

DAY = "2024-03-02"
SALES = """sale_id\tsold_at\tshop\tcustomer_id\tgross\ttags
1\t2024-03-02 09:00:00\tNorth \t1\t12.00\ttea
1\t2024-03-02 09:05:00\tNorth \t1\t120.00\ttea|gift
2\t2024-03-02 10:00:00\tsouth\t2\t6.00\ttea
3\t2024-03-01 23:59:00\tsouth\t2\t24.00\tcake
4\t2024-02-01 12:00:00\tsouth\t2\t1.20\tcake
5\t2024-03-02 11:00:00\tsouth\t2\t\\N\tcake
"""
PRINTED = ["dt=2024-03-01", "dt=2024-03-02", "Ann,gold,100.00", "Bob,new,25.00"]


@pytest.mark.parametrize("shell, nights", [("penstock", 2), ("beeline", 1)])
def test_the_script_runs_and_can_run_again(start_server, tmp_path, request, shell, nights):
    program = request.getfixturevalue("peers") / shell if shell == "beeline" else BUILD / shell
    lake = tmp_path / "lake"
    (lake / f"landing/customers/dt={DAY}").mkdir(parents=True)
    (lake / f"landing/customers/dt={DAY}/0.csv").write_text("1,Ann,ann@shop\n2,Bob,bob@shop\n")
    (lake / "landing/sales.tsv").write_text(SALES)
    server = start_server(data_dirs=lake)
    for _ in range(nights):
        done = subprocess.run(
            [program, "-u", server.url, "-n", "etl", "--silent=true", "--outputformat=csv2",
             "--showHeader=false", "--hivevar", f"day={DAY}",
             "--hivevar", f"landing={lake}/landing", "--hivevar", f"outbox={lake}/outbox",
             "-f", SOURCE / "tests/scripts/nightly.hql"],
            stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=3 * PATIENCE)
        assert done.returncode == 0, done.stderr
        assert done.stdout.split()[-len(PRINTED):] == PRINTED

    [exported] = (lake / "outbox/totals" / DAY).iterdir()
    assert exported.read_text() == "all,2,105.00\nnorth,1,100.00\nsouth,1,5.00\n"
    client = server.connect(database="retail")
    assert client.run("SELECT * FROM rejects") == [(5, "no amount", DAY)]
    assert client.run("SELECT tag, sales FROM tag_counts ORDER BY tag") == [
        ("cake", 3), ("gift", 1), ("tea", 2)]
