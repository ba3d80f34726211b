"""Every row of the table of functions: the manual lists it, and it runs on edge values."""

import random
import re

import pytest

from harness.client import Operation, ServerError
from harness.server import SOURCE

FORM = re.compile(r"(\w+)\((.*?)\) -> (.*?) - (.*)")
MANUAL_ROW = re.compile(r"^\| `([^`]*)` \| `\((.*?)\)` \| `([^`]*)` \| (.*) \|$", re.M)

INTEGERS = ["2", "0", "-1", "40", "-2147483648"]
# An ordinary value of each kind of parameter comes first.
VALUES = {
    "boolean": ["true", "false"],
    "int": INTEGERS,
    "bigint": ["3L", "-9223372036854775808L", "9223372036854775807L"],
    "integer": ["15", "-128Y", "9223372036854775807L"],
    "double": ["0.5D", "-1e300", "0D", "CAST('NaN' AS DOUBLE)", "CAST('Infinity' AS DOUBLE)"],
    "decimal": ["1.25", "-0.5", "9" * 38 + "BD", "0." + "9" * 37],
    "string": ["'yyyy'", "''", "'日本😀'", "'a\\0b'", "'$[*]'", "'%'"],
    "text": ["'13:14:15'", "''", "'日本😀'"],
    "binary": ["unhex('41')", "unhex('FF00')", "unhex('')"],
    "date": ["DATE '2020-02-29'", "DATE '0001-01-01'", "DATE '9999-12-31'"],
    "timestamp": ["TIMESTAMP '2020-02-29 13:14:15'", "TIMESTAMP '0001-01-01 00:00:00.5'"],
    "interval_year_month": ["INTERVAL '14' MONTH"],
    "interval_day_time": ["INTERVAL '-26' HOUR"],
    "array": ["array(0.5, NULL)", "array()", "array(array(1))", "if(false, array(1), NULL)"],
    "map": ["map('a', 1)", "map()", "if(false, map(1, 1), NULL)"],
    "void": ["NULL"],
    "primitive": ["1", "'a'", "2.5", "DATE '2020-02-29'"],
    "any": ["1", "'a'", "array(1)", "struct(1)"],
    "T": ["1", "'a'", "2.5", "array(1)"],
}
# What the engine says when a translation is not its SQL, or has another type than was claimed.
ENGINE_FAULTS = re.compile(r"changed shape|No function matches|Could not choose|syntax error|"
                           r"INTERNAL|Cannot mix|Cannot compare|lambda|does not exist|"
                           r"Unimplemented|executor")


@pytest.fixture
def forms(admin):
    """Each row of the table, once for each of its names: name, arguments, result and help."""
    listed = Operation(admin, admin.call("GetFunctions", {1: admin.session})[2]).rows()
    return [FORM.fullmatch(line).groups() for row in listed for line in row[3].split("\n")]


def manual_sections(page="functions.md"):
    return (SOURCE / "docs" / page).read_text().split("\n## ")


def manual_forms(page):
    documented, said = [], None
    for names, arguments, result, gives in MANUAL_ROW.findall("\n".join(manual_sections(page))):
        said = said if gives == "Likewise." else gives
        documented += [(name, arguments, result, said) for name in names.split()]
    return documented


def test_the_manual_lists_every_form(forms):
    hive, impala = manual_forms("functions.md"), manual_forms("impala-functions.md")
    names = {form[0] for form in hive}
    assert sorted(hive + [form for form in impala if form[0] not in names]) == sorted(forms)


def test_the_manual_lists_impalas_forms(admin):
    admin.run("SET penstock.dialect=impala")
    documented = manual_forms("impala-functions.md")
    described = [FORM.fullmatch(line).groups() for name in {form[0] for form in documented}
                 for line, in admin.run(f"DESCRIBE FUNCTION `{name}`")]
    assert sorted(documented) == sorted(described)


def calls(name, arguments, chance):
    """With ordinary values, with a NULL in one place, and with edge values."""
    kinds = re.findall(r"\w+", re.sub(r" = ('.*'|[\w.]+)", "", arguments))
    ordinary = [VALUES[kind][0] for kind in kinds]
    lists = [ordinary]
    if kinds:
        place = chance.randrange(len(kinds))
        lists.append(ordinary[:place] + ["NULL"] + ordinary[place + 1:])
        lists += [[chance.choice(VALUES[kind]) for kind in kinds] for _ in range(2)]
    return [f"{name}({', '.join(values) or '*' * (name == 'count')})" for values in lists]


@pytest.mark.parametrize("dialect, page, least", [("hive", "functions.md", 800),
                                                  ("impala", "impala-functions.md", 500)])
def test_every_form_is_answered_or_refused_in_our_words(admin, dialect, page, least):
    admin.run(f"SET penstock.dialect={dialect}")
    chance, faults, answered = random.Random(7), [], 0
    for section in manual_sections(page):
        for names, arguments, _, _ in MANUAL_ROW.findall(section):
            for call in calls(names.split()[0], arguments, chance):
                try:
                    admin.run(f"SELECT {call}" + " OVER (ORDER BY 1)" * section.startswith("Win"))
                    answered += 1
                except ServerError as error:
                    faults += [f"{call}: {error}"] * bool(ENGINE_FAULTS.search(str(error)))
    assert not faults, "\n".join(faults)
    assert answered > least


def test_a_seed_draws_the_same_rows_of_many_files_again(admin):
    admin.run("CREATE TABLE drawn (p INT)")
    for start in (0, 50000, 100000):
        admin.run(f"INSERT INTO drawn SELECT p + {start} FROM (SELECT 1) one "
                  "LATERAL VIEW posexplode(split(space(49999), ' ')) e AS p, v")
    draws = [admin.run("SELECT p FROM drawn ORDER BY rand(42) LIMIT 20") for _ in range(3)]
    assert draws[0] == draws[1] == draws[2]
    assert draws[0] != admin.run("SELECT p FROM drawn ORDER BY rand(43) LIMIT 20")
