"""Rows of every type, and external tables for them, as the tests of writing plain files share."""

SERDE = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.{}'"
CSV = SERDE.format("OpenCSVSerde")
# A column's type, and its values in the first two rows. The third row is all NULL.
VALUES = [
    ("BOOLEAN", "true", "false"), ("TINYINT", "-128", "127"), ("SMALLINT", "32767", "0"),
    ("INT", "-2147483648", "7"), ("BIGINT", "9223372036854775807", "-1"),
    ("FLOAT", "0.1", "1e10"), ("DOUBLE", "-1e300", "100"), ("DECIMAL(4,2)", "-99.99", "1.5"),
    ("DECIMAL(9,2)", "-0.01", "1234567.89"), ("DECIMAL(18,0)", "9" * 18, "-128"),
    ("DECIMAL(38,10)", "-" + "9" * 28 + ".5", "0"), ("STRING", "'a long text, café'", "''"),
    ("VARCHAR(3)", "'ab '", "'abc'"), ("CHAR(4)", "'é'", "'abcd'"),
    ("BINARY", "unhex('6162')", "unhex('')"), ("DATE", "'1969-12-31'", "'9999-12-31'"),
    ("TIMESTAMP", "'1969-12-31 23:59:58.123456'", "'2024-03-10 02:30:00'"),
    ("ARRAY<STRING>", "array('a', NULL)", "array('b')"),
    ("MAP<INT,ARRAY<DATE>>", "map(1, array(DATE '2024-02-29'))",
     "map(2, array(DATE '2000-01-01'))"),
    ("STRUCT<a:INT,b:STRUCT<c:STRING,d:DECIMAL(3,1)>>",
     "named_struct('a', 1, 'b', named_struct('c', 'x', 'd', 1.5))",
     "named_struct('a', 2, 'b', named_struct('c', CAST(NULL AS STRING), 'd', 2.5))"),
]
COLUMNS = ", ".join(["id INT"] + [f"c{i} {row[0]}" for i, row in enumerate(VALUES)])
EVERY_TYPE = "VALUES " + ", ".join(
    f"({n}, {', '.join((*row, 'NULL')[n] for row in VALUES)})" for n in (1, 2, 3))


def files_in(folder):
    """What each file under it holds, by its path from there. A folder holds None."""
    return {str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
            for path in folder.rglob("*")}


def text_in(folder):
    return b"".join(data for _, data in sorted(files_in(folder).items()) if data)
