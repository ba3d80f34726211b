"""Delimited, OpenCSV and JSON tables, on files as Hive writes them and as people save them."""

import csv
import gzip
import io
import json
import random
import re

import pytest

from text_tables import CLEAN, COMMAS, CSV, FIXTURES, HEADER, JSON, LENIENT, ROWS, SHOPS
from workloads import fails

data, client, folder, read = FIXTURES


def test_a_table_with_no_format_is_hives_own_text(read):
    lines = ["1|a,b|TRUE", r"\N|\N|\N", "||", "2", "3|\"q|false|extra", "x|é|maybe", "4.9| s |"]
    assert read("n INT, s STRING, b BOOLEAN", "", "\n".join(lines).replace("|", "\1")) == [
        (1, "a,b", True), (None, None, None), (None, "", None), (2, None, None),
        (3, '"q', False), (None, "é", None), (4, " s ", None)]


def test_each_type_is_read_and_a_bad_value_is_null(read):
    columns = ("a TINYINT, b BIGINT, c DOUBLE, d DECIMAL(4,2), e DATE, f TIMESTAMP, g VARCHAR(2), "
               "h BINARY")
    text = ("-128,9007199254740993,1e3,1.005,2024-02-29,2024-01-02 03:04:05.5,abc,/wA=\n"
            "128,0x10,x,100,n/a,never,,a!\n")
    assert read(columns, COMMAS, text) == [
        (-128, 2**53 + 1, 1000.0, "1.01", "2024-02-29", "2024-01-02 03:04:05.5", "ab", b"\xff\0"),
        (None, None, None, None, None, None, "", b"a!")]


def test_escapes_null_text_and_the_rest_of_the_line(read):
    assert read("a STRING, b STRING", COMMAS + r" ESCAPED BY '\\'", "x\\,y\\\\,\\N\n\\\\N,z") == [
        ("x,y\\", None), ("\\N", "z")]
    assert read("a STRING, b STRING", COMMAS + " NULL DEFINED AS ''", ",\\N\n,\n") == [
        (None, "\\N"), (None, None)]
    assert read("a STRING, b STRING", COMMAS, "a,b,c",
                "'serialization.last.column.takes.rest'='true'") == [("a", "b,c")]


def test_a_lone_string_column_keeps_its_empty_lines(read):
    assert read("line STRING", "", "a,\"b\n\nc\n") == [('a,"b',), ("",), ("c",)]


def test_nested_values_are_split_level_by_level(read):
    columns = "a ARRAY<INT>, m MAP<INT,STRING>, s STRUCT<x:STRING,y:ARRAY<DATE>>"
    row_format = COMMAS + " COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY ':'"
    text = "1|x|\\N,1:a:b|1:c|no:d|2,q|2020-01-02:2020-01-03\n,,q\n\\N,\\N,\\N\n"
    assert read(columns, row_format, text) == [
        ("[1,null,null]", '{1:"a:b",2:null}', '{"x":"q","y":["2020-01-02","2020-01-03"]}'),
        ("[]", "{}", '{"x":"q","y":null}'), (None, None, None)]


def test_opencsv_takes_both_ways_to_escape_a_quote(read):
    text = '"a,b","say ""hi""","say \\"hi\\""\n, "",5" c:\\d\nx\n'
    assert read("a STRING, b STRING, c STRING", CSV, text) == [
        ("a,b", 'say "hi"', 'say "hi"'), ("", "", '5" c:\\d'), ("x", None, None)]
    custom = CSV + " WITH SERDEPROPERTIES ('separatorChar'='\\t', 'quoteChar'=\"'\")"
    assert read("a STRING, b STRING", custom, "'a\tb'\t\"c\n") == [("a\tb", '"c')]


def test_json_keys_match_in_any_case_and_order_and_numbers_keep_their_digits(read):
    columns = "id BIGINT, d DECIMAL(20,2), s STRING, m MAP<STRING,INT>, o ARRAY<STRUCT<x:BOOLEAN>>"
    text = ('{"D": 123456789012345678.91, "Id": "7", "other": {"id": [1, "]"]}, "s": "\\u00e9\\"",'
            ' "m": {"Id": 1, "id": null}, "o": [{"X": true}, {}, null]}\r\n\r\n'
            '{"s": {"a": 1}, "id": null}\r\n')
    assert read(columns, JSON, "\ufeff" + text) == [
        (7, "123456789012345678.91", 'é"', '{"Id":1,"id":null}', '[{"x":true},{"x":null},null]'),
        (None, None, '{"a":1}', None, None)]


def test_a_line_that_is_not_the_tables_json_is_named(read):
    for line in ('{"a": [1]', "[1]", "a", '{"a": [01]}', '{"a": "\\x"}', "{}{}",
                 '{"a": ' + "[" * 100_000):
        with fails("/f, line 3: it is not one whole JSON object"):
            read("a ARRAY<INT>", JSON, "{}\n\n" + line)
    assert read("a INT", JSON, 'a\n{"a": 1}', "'ignore.malformed.json'='true'") == [(1,)]
    with fails("/f, line 1: the value of a does not have the shape"):
        read("a ARRAY<INT>", JSON, '{"a": 1}')


@pytest.mark.parametrize("row_format", [COMMAS, CSV], ids=["delimited", "opencsv"])
def test_a_file_reads_the_same_however_it_was_saved(read, row_format):
    for text in [CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"), CLEAN.rstrip(),
                 CLEAN.replace("\n", "\r\n", 2), CLEAN.replace("\n", "\n\n"),
                 CLEAN + ",,,\n  \n", CLEAN.replace("\n", ",\n"), CLEAN.replace(",20", ", 20"),
                 gzip.compress(CLEAN.encode())]:
        assert read(SHOPS, row_format, text, HEADER) == ROWS, text
    assert read(SHOPS, row_format, "\ufeff" + CLEAN.split("\n", 1)[1]) == ROWS
    assert read(SHOPS, row_format, CLEAN.encode("latin-1"),
                HEADER + ", 'serialization.encoding'='ISO-8859-1'") == ROWS


@pytest.mark.parametrize("row_format", [COMMAS, CSV], ids=["delimited", "opencsv"])
def test_what_would_be_misread_fails_with_the_file_the_line_and_the_cause(read, folder, row_format):
    for text, message in [
        (CLEAN.replace(",", ";"), ", line 2: its fields are separated by ';'"),
        ("Shops\n" + CLEAN, ", line 2: it is a header"),
        (CLEAN.replace("2021-12-31", "31/12/2021"), ", line 3: the column opened has '31/12/2021'"),
        (CLEAN.replace("id,city", "\ufeffCity,id"), ", line 1: the header has city as field 1"),
        (CLEAN.replace("80.25", "８０"), ", line 3: the column rent has '８０'"),
        (CLEAN.replace("80.25", "€80"), ", line 3: the column rent has '€80'"),
        (CLEAN.replace("São Paulo", '"São\nPaulo'), ", line 3: a quote"),
        (CLEAN.replace("2021-12-31", "31-12-21"), ", line 3: the column opened has '31-12-21'"),
        (CLEAN.encode("latin-1"), ", line 2: it is not in the table's encoding"),
        (CLEAN + "x" * (3 << 20) + "\n", ", line 4: it is over the limit of 2MB"),
        (CLEAN.encode("utf-16"), ": it is UTF-16 text"),
        (CLEAN.encode("utf-16-le"), ": it is UTF-16LE text"),
        (b"\x05\x00\x00\xc8\x01\n", ": it is not text"),
        (gzip.compress(b"city,id\n"), ", line 1: the header has city as field 1"),
        (b"ORC\x11\0\0\n", ": it is an ORC file"),
    ]:
        with fails(re.escape(f"Cannot read {folder}/f{message}")):
            read(SHOPS, row_format, text, HEADER)


@pytest.mark.parametrize("row_format", [COMMAS, CSV], ids=["delimited", "opencsv"])
def test_a_misspelt_value_fails_only_in_a_row_that_where_keeps(client, read, row_format):
    text = CLEAN + "all,Total,31/12/2021,$1280.75\n"
    assert read(SHOPS, row_format, text, HEADER, "SELECT * FROM t WHERE city <> 'Total'") == ROWS
    assert client.run("SELECT sum(rent) FROM t WHERE rent > 90 AND city <> 'Total'") == [
        ("1200.50",)]
    for query in ("SELECT sum(rent) FROM t", "SELECT rent FROM t WHERE city = 'Total'",
                  "SELECT city FROM t WHERE rent > 90", "SELECT count(rent) FROM t",
                  "SELECT city FROM t WHERE rent IS NULL"):
        with fails(r"^Cannot read \S+/f, line 4: the column rent has '\$1280.75'.*\nHint"):
            client.run(query)


def test_the_order_in_which_conditions_are_tried_does_not_matter(client, read):
    text = "".join(f"{n},Bern,{n % 2}\n,Total,$1\n" for n in range(150_000))
    query = "SELECT count(*) FROM t WHERE c5 > 0 AND "
    assert read("id INT, c4 STRING, c5 INT", COMMAS, text, "", query + "id >= 0") == [(75_000,)]
    assert client.run(query + "md5(md5(c4)) IN (md5(md5('Bern')), '')") == [(75_000,)]
    with fails("line 1: the column . has"):
        read("a INT, b INT", COMMAS, "$1,$2", query="SELECT 1 FROM t WHERE a > 0 AND b > 0")


def test_json_of_another_shape_fails_only_in_a_row_that_where_keeps(client, read):
    columns = "kind STRING, v ARRAY<STRUCT<m:MAP<STRING,DATE>,s:STRING>>"
    good = '{"kind": "a", "v": [{"m": {"k": "2020-01-02"}, "s": "a text that is not inlined"}]}\n'
    bad = ['{"v": 1}', '{"v": [1, {}]}', '{"v": [{"m": {"k": "1/2/2020", "l": null}, "s": "x"}]}']
    text = "".join(good + line + "\n" for line in bad) * 1000
    assert read(columns, JSON, text, query="SELECT v FROM t WHERE kind = 'a'") == [
        ('[{"m":{"k":"2020-01-02"},"s":"a text that is not inlined"}]',)] * 3000
    with fails("/f, line 2: the value of v does not have the shape"):
        client.run("SELECT v FROM t")


def test_a_boolean_in_another_spelling_is_not_null(read):
    for text in ("yes", "Y", "No", "F", '"TRUE"'):
        with fails(f"the column b has '{text}', and needs true or false"):
            read("b BOOLEAN", "", text)


def test_an_infinity_in_another_spelling_is_not_null(read):
    assert read("d DOUBLE", "", "-Infinity\nnone") == [(float("-inf"),), (None,)]
    with fails("the column d has '-inf', and needs Infinity"):
        read("d DOUBLE", "", "-inf")


def test_no_filter_hides_a_quoted_separator_in_delimited_text(read):
    text = CLEAN.replace("Zürich", '"Zürich, ZH"')
    for query in ("SELECT count(*) FROM t", "SELECT id FROM t WHERE id = 2"):
        with fails("line 2: a quoted field holds a separator.*\n.*OpenCSVSerde"):
            read(SHOPS, COMMAS, text, HEADER, query)
    with fails("the column id has '\"1\"'.*\n.*OpenCSVSerde"):
        read(SHOPS, COMMAS, '"1","Bern"')
    assert read(SHOPS, CSV, text, HEADER, "SELECT city FROM t")[0] == ("Zürich, ZH",)


def test_a_lenient_table_misreads_as_hive_does(read):
    assert read("a STRING, b STRING, c DATE", COMMAS, '"x,y",1/2/2020\n\na;b;c', LENIENT) == [
        ('"x', 'y"', None), ("", None, None), ("a;b;c", None, None)]


def test_a_row_of_empty_fields_is_a_row_unless_a_spreadsheet_may_have_left_it(read):
    text = "a,1\n,\n\nb,2\n"
    assert read("s STRING, n INT", COMMAS, text) == [("a", 1), ("", None), ("", None), ("b", 2)]
    assert read("n INT", COMMAS, "1\n\n2\n") == [(1,), (None,), (2,)]
    assert read("s STRING, n INT", CSV, text) == [("a", 1), ("b", 2)]
    assert read("s STRING, n INT", COMMAS, "s,n\n" + text, HEADER) == [("a", 1), ("b", 2)]


def test_opencsv_reads_what_a_csv_writer_wrote(read):
    chance = random.Random(1)
    pieces = ["a", "7", " ", ",", '"', "\n", "\r\n", "\r", "\\", "é", "\0"]
    rows = [(n, *("".join(chance.choices(pieces, k=chance.randrange(6))) for _ in "ab"))
            for n in range(20_000)]
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        text = io.StringIO()
        csv.writer(text, quoting=quoting).writerows([("n", "two\nlines", "b"), *rows])
        assert read("n INT, a STRING, b STRING", CSV, text.getvalue(),
                    HEADER + ", 'escapeChar'='\"'") == rows


def test_a_stray_quote_swallows_no_rows(read):
    for text in ('1,"a\n2,b\n', '1,"a\n2,"b"\n', '1,"C:\\"\n2,"b"\n', '1,"a\n' + "2,b\n" * 600_000):
        with fails("/f, line 3: a quote is not closed"):
            read("n INT, s STRING", CSV, '0,"x\ny"\n' + text, query="SELECT count(*) FROM t")


def test_a_quote_that_is_not_doubled_is_kept_unless_it_shifts_fields(read):
    columns = "a STRING, b STRING"
    assert read(columns, CSV, '"the "Ritz" bar","12" pizza"') == [('the "Ritz" bar', '12" pizza')]
    for text, hint in [('"the "Ritz", Paris",b', ""), (r'"C:\dir\","b"', "\n.*escapeChar")]:
        with fails("line 1: a quote is not closed at the end of a field" + hint):
            read(columns, CSV, text)


def test_an_opencsv_value_that_its_type_would_lose_fails(read):
    assert read("a INT, b INT, c INT, d INT", CSV, '"",\\N,n/a,2.0') == [(None, None, None, 2)]
    assert read("a INT, b INT, c DOUBLE, d DATE", CSV, "None,NaN,NaN,0000-00-00",
                query="SELECT a, b, CAST(c AS STRING), d FROM t") == [(None, None, "NaN", None)]
    for column, text, cast in [("INT", "3000000000", None), ("INT", "2.5", 2), ("INT", "x", None),
                               ("DATE", "2023-02-30", None), ("VARCHAR(2)", "abc", "ab")]:
        with fails(f"line 1: the column a has '{text}', and needs a value that fits"):
            read(f"a {column}", CSV, text)
        assert read(f"a {column}", CSV, text, LENIENT) == [(cast,)]


def test_a_footer_is_left_out(read):
    both = HEADER + ", 'skip.footer.line.count'='2'"
    for end in ("", "\n"):
        assert read(SHOPS, COMMAS, CLEAN + "\ntotal,,,$1280.75" + end, both) == ROWS
    assert read(SHOPS, COMMAS, "id\ntotal\n", both) == []
    assert read("n INT", CSV, "n\n" + "1\n" * 5000 + 'total\n"5000\nrows"', both,
                "SELECT count(*), sum(n) FROM t") == [(5000, 5000)]


def test_a_record_may_end_in_other_than_a_line_break(read):
    rows = [(n, "a\nb") for n in range(12_000)]
    for end in ("|", "<eor>\n", "¶"):
        text = "n,s" + end + "".join(f"{n},{s}{end}" for n, s in rows)
        assert read("n INT, s STRING", COMMAS, text,
                    f"{HEADER}, 'textinputformat.record.delimiter'='{end}'") == rows
    assert read("n INT, s STRING", COMMAS + " LINES TERMINATED BY '|'", "1,a|2,b") == [
        (1, "a"), (2, "b")]
    assert read("n INT", JSON, '{\n"n": 1}\x1e{"n": 2}\n',
                "'textinputformat.record.delimiter'='\\036'") == [(1,), (2,)]


def test_a_separator_need_not_be_ascii(read):
    def by(separator, escape="#"):
        return f"ROW FORMAT DELIMITED FIELDS TERMINATED BY '{separator}' ESCAPED BY '{escape}'"
    columns = "a STRING, b STRING"
    latin = "'serialization.encoding'='ISO-8859-1'"
    for separator in ("-2", "þ"):
        assert read(columns, by(separator), "þé".encode() + b"\xfeb") == [("þé", "b")]
        assert read(columns, by(separator, "-22"), b"\xe9\xea\xfe\xfeb", latin) == [("éþ", "b")]
    assert read(columns, by("-2"), b"a#\xfe\xfeb") == [("a\ufffd", "b")]
    assert read(columns, by("§"), "ç#§§b") == [("ç§", "b")]
    assert read(columns, by("0"), "a\0b\0") == [("a", "b")]
    assert read(columns, CSV, "«a€««b«€c", "'separatorChar'='€', 'quoteChar'='«'") == [
        ("a€«b", "c")]


def test_an_escaped_n_is_a_line_break_and_base64_is_javas(read):
    assert read("s STRING", COMMAS + r" ESCAPED BY '\\'", r"a\nb\tc") == [("a\nbtc",)]
    assert read("b BINARY", "", b"YWI\nYWI=\nYWI==\nY\n\xff") == [
        (b"ab",), (b"ab",), (b"YWI==",), (b"Y",), (b"\xff",)]
    assert read("b BINARY", "", "YWI=", "'hive.serialization.decode.binary.as.base64'='false'") == [
        (b"YWI=",)]


def test_deep_nesting_takes_hives_further_separators(read):
    column = "a " + "ARRAY<" * 8 + "INT" + ">" * 8
    with fails("nested too deeply"):
        read(column, "", "1")
    assert read(column, "", "1\x0b2", "'hive.serialization.extend.nesting.levels'='true'") == [
        ("[" * 8 + "1,2" + "]" * 8,)]


def test_a_maps_keys_are_distinct_as_values(read):
    assert read("m MAP<INT,STRING>", "", "1\3a\00201\3b") == [('{1:"a"}',)]
    assert read("m MAP<INT,STRING>", JSON, '{"m": {"1": "a", "01": "b"}}') == [('{1:"b"}',)]


def test_an_offset_is_converted_to_the_sessions_zone(client, read):
    times = ["2021-03-04T10:00:00+09:00", "2021-03-04 01:00:00Z", "2021-03-03 20:00:00 -0500",
             "2021-03-04 02:00:00"]
    client.run("SET TIME ZONE 'Europe/Paris'")
    try:
        for row_format, line in [("", "%s\n"), (CSV, '"%s"\n'), (JSON, '{"t": "%s"}\n')]:
            assert read("t TIMESTAMP", row_format, "".join(line % time for time in times)) == [
                ("2021-03-04 02:00:00",)] * 4
        text = ("1614819600000\n04/03/2021 10:00 +0900\n04/03/2021 02:00\n"
                "Thu, 4 Mar 2021 01:00:00 GMT")
        formats = "millis,dd/MM/yyyy HH:mm Z,dd/MM/yyyy HH:mm,rfc1123"
        assert read("t TIMESTAMP", "", text, f"'timestamp.formats'='{formats}'") == [
            ("2021-03-04 02:00:00",)] * 4
    finally:
        client.run("SET TIME ZONE 'UTC'")


def test_timestamp_formats_come_before_the_usual_form(read):
    formats = r"'timestamp.formats'='MMM d\\, yyyy h:mm a,yyyyMMdd'"
    text = '{"t": ["Mar 4, 2021 1:05 PM", 20210304, "2021-03-04 01:02:03.5", "2021-03-04 25:0:0"]}'
    assert read("t ARRAY<TIMESTAMP>", JSON, text, formats) == [
        ('["2021-03-04 13:05:00","2021-03-04 00:00:00","2021-03-04 01:02:03.5",null]',)]
    for time in ("2021-03-04 01:05:00 PM", "2021-03-04 01:05:00 Nowhere", "2021-03-04 01.05.00",
                 "2021-03-04  01:05:00", "2021-07-04 01:05:00 BST"):
        with fails(f"the column t has '{time}'.*\n.*timestamp.formats"):
            read("t TIMESTAMP", "", time)


def test_a_json_number_or_boolean_is_cast_as_one(read):
    text = '{"b": [0, -1, 0.5, "TRUE"], "n": [1e2, -2.9, true, 3e9, "1e2"], "d": [NaN, false]}'
    assert read("b ARRAY<BOOLEAN>, n ARRAY<INT>, d ARRAY<DOUBLE>", JSON, text) == [
        ("[false,true,true,true]", "[100,-2,1,null,null]", "[NaN,0.0]")]
    with fails("the value of n does not have the shape"):
        read("n INT", JSON, '{"n": [1]}')


def test_json_reads_what_a_json_writer_wrote(read):
    chance = random.Random(2)

    def maybe(value):
        return value if chance.random() < 0.8 else None

    def word():
        return "".join(chance.choices('a"\\\n{],: é😀', k=chance.randrange(20)))

    rows = [{"s": maybe(word()), "a": maybe([maybe({"x": maybe(n), "m": maybe({word(): [n] * n})})
                                             for n in range(chance.randrange(6))])}
            for _ in range(5000)]
    found = read("s STRING, a ARRAY<STRUCT<x:INT,m:MAP<STRING,ARRAY<BIGINT>>>>", JSON,
                 "\n".join(json.dumps(row) for row in rows))
    assert [{"s": s, "a": a and json.loads(a)} for s, a in found] == rows
    assert read("s STRING", JSON, r'{"s": "a\ud800b"}') == [("a\ufffdb",)]


def test_a_json_file_must_share_a_key_with_its_table(read):
    other = '{"nome": 1}\n' * 5000
    for text in ('{}\n{"nome": 1}', other):
        with fails('/f: none of its keys, such as "nome", is a column'):
            read("name INT", JSON, text, query="SELECT * FROM t LIMIT 1")
    assert read("name INT", JSON, other + '{"name": 2}',
                query="SELECT count(*), sum(name) FROM t") == [(5001, 2)]
    assert read("name INT", JSON, "{}") == [(None,)]
    assert read("name INT", JSON, r'{"name": 1, "name\u0000": 2}') == [(1,)]
    assert read("s STRUCT<a:INT>", JSON, '{"s": {"b": 1}}') == [('{"a":null}',)]
    assert read("a INT, b INT", JSON, '{"_col1": 2, "_col0": 1, "_col2": 3}') == [(1, 2)]


def test_the_json_serdes_properties_are_honoured(read):
    assert read("b BINARY", JSON, r'{"b": "YWJj\r\nYQ==\n"}') == [(b"abca",)]
    assert read("n INT", JSON, '\n{"n": 1}', "'text.null.empty.line'='true'") == [(None,), (1,)]
    assert read("b BINARY", JSON, '{"b": "YWI="}', "'json.binary.format'='rawstring'") == [
        (b"YWI=",)]
    for column, setting, message in [
        ("a BINARY", "'json.binary.format'='base64'", "needs Base64"),
        ("a STRING", "'text.ignore.extra.fields'='false'", 'lacks the key "b"'),
        ("b STRING", "'json.stringify.complex.fields'='false'", "shape"),
    ]:
        with fails(message):
            read(column, JSON, '{"a": "?", "b": []}', setting)


def test_what_cannot_be_read_faithfully_is_refused_by_name(read):
    for name, value in [("skip.footer.line.count", "-1"), ("skip.header.line.count", "x"),
                        ("serialization.encoding", "Klingon"), ("field.delim", "||"),
                        ("serialization.encoding", "GBK//IGNORE"), ("field.delim", "\\n"),
                        ("timestamp.formats", "yyyy-MM-dd hh:mm"), ("timestamp.formats", "bbb"),
                        ("textinputformat.record.delimiter", "")]:
        with fails(name):
            read("a INT", "", "1", f"'{name}'='{value}'", "SELECT 1")
    with fails("OpenCSV"):
        read("a ARRAY<INT>", CSV, "1")
