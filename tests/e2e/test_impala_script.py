"""A nightly script, as an Impala shop writes it, runs unchanged and gives Impala's answers."""

from harness.server import SOURCE

LANDED = {
    "2024-03-01": ["1,ann,TEA,2,10.50,2024-03-01 09:15:00,https://shop.example/p?ref=mail",
                   "2,bob,jam ,1,4.00,2024-03-01 23:59:59.5,https://shop.example/p?ref=ad",
                   "2,bob,jam ,1,4.00,2024-03-01 23:59:59.5,https://shop.example/p?ref=ad"],
    "2024-03-02": ["3,ann,tea,3,10.50,2024-03-02 08:00:00,https://shop.example/p",
                   "4,\\N,cake,0,7.25,not a time,\\N"],
}


def test_a_nightly_script_runs_unchanged(start_server, tmp_path):
    data = tmp_path / "landing"
    for day, lines in LANDED.items():
        (data / f"dt={day}").mkdir(parents=True)
        (data / f"dt={day}" / "orders.csv").write_text("".join(f"{line}\n" for line in lines))
    client = start_server(data_dirs=data).connect()
    client.script(f"SET penstock.dialect=impala; SET VAR:landing={data}; SET VAR:day=2024-03-02")
    script = (SOURCE / "tests/e2e/impala_nightly.sql").read_text()
    answers = []
    for sql in script.removesuffix(";\n").split(";\n"):
        operation = client.start(sql, wait=True)
        rows = operation.rows()
        if "-- report" in sql:
            answers.append(([name for name, _ in operation.columns()], rows))
        operation.close()
    assert answers == [
        (["count(*)", "ndv(customer)", "max(placed)"], [(4, 2, "2024-03-02 08:00:00")]),
        (["product", "revenue", "per_unit", "place"],
         [("tea", "52.50", "10.500000", 1), ("jam", "4.00", "4.000000", 2),
          ("cake", "0.00", None, 3)]),
        (["customer", "week", "due", "stamp", "source"],
         [("ann", "2024-02-26 00:00:00", "2024-03-31 09:15:00", "01/Mar/2024 09:15", "mail"),
          ("bob", "2024-02-26 00:00:00", "2024-03-31 23:59:59.500000000", "01/Mar/2024 23:59",
           "ad")]),
        (["label", "sum(units)"], [("Drinks", 5), ("Food", 1)]),
    ]
