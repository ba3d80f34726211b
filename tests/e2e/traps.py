"""Parts of queries on (id, who, secret, day) that fail if they meet a hidden row or value."""

TRAPS = [
    "'a' RLIKE {0}.secret", "NOT 'a' RLIKE concat({0}.secret, {0}.id)",
    "regexp_replace('a', {0}.secret, '') <> ''", "assert_true({0}.id < 100) IS NULL",
    "assert_true({0}.id < 100 + rand()) IS NULL",
    "({0}.day = 2 AND assert_true({0}.day < 2) IS NULL OR {0}.day < 2)",
    "(SELECT name FROM admitted, (VALUES (1), (2)) n(n) WHERE n = 1 OR {0}.id > 100) IS NOT NULL",
]
HARMLESS = [
    "true", "{0}.day = 1", "{0}.day = 2", "{0}.who = 'bob'", "{0}.id > 3", "{0}.id IN (2, 101)",
    "{0}.secret LIKE 'open1%'", "({0}.day = 0 OR {0}.id + 1 = 102)", "{0}.who IS NULL",
    "upper({0}.who) <> 'BOB'", "NOT {0}.day <=> 1",
]
QUERIES = [
    "SELECT v.id FROM {view} v WHERE {trap} AND {harmless}",
    "SELECT v.id, {trap} FROM {view} v WHERE {harmless}",
    "SELECT v.id FROM {view} v JOIN admitted a ON {trap} AND {harmless}",
    "SELECT v.id FROM admitted a LEFT JOIN {view} v ON a.name = v.who AND {trap} WHERE {harmless}",
    "SELECT v.id FROM {view} v JOIN {view} o ON v.id = o.id WHERE {trap} AND {harmless}",
    "SELECT id FROM (SELECT v.id, {trap} AS t FROM {view} v WHERE {harmless}) s WHERE t",
    "SELECT name FROM admitted a WHERE EXISTS "
    "(SELECT 1 FROM {view} v WHERE v.who >= a.name AND {trap} AND {harmless})",
    "SELECT n FROM (VALUES (2), (101)) c(n) WHERE n IN (SELECT id FROM {view} v WHERE {trap})",
    "SELECT e FROM {view} v LATERAL VIEW explode(array(id, day)) x AS e WHERE {trap}",
    "WITH w AS (SELECT * FROM {view}) SELECT v.id FROM w v WHERE {trap} "
    "UNION ALL SELECT v.id FROM w v WHERE {harmless} AND {trap}",
    "SELECT v.id FROM {view} v GROUP BY v.id, v.who, v.secret, v.day HAVING {trap} AND {harmless}",
    # These fail for any row at all, so they tell whether one is there.
    "SELECT v.id FROM {view} v WHERE {harmless} AND v.id > 100 AND assert_true(rand() > 1) IS NULL",
    "SELECT v.id FROM {view} v WHERE v.day = 2 AND assert_true(false) IS NULL",
]
