-- What the dialect's cases leave out: filters of scans, views, writes and limits.
CREATE TABLE facts (id INT, who VARCHAR(8), amount DECIMAL(9,2), ratio FLOAT, seen TIMESTAMP,
    ok BOOLEAN, tags ARRAY<SMALLINT>, counts MAP<STRING,INT>, home STRUCT<city:CHAR(4),zip:INT>)
    PARTITIONED BY (day INT);
CREATE TABLE plain (id INT, name STRING);
INSERT INTO plain VALUES (1, 'a'), (2, DEFAULT);
CREATE VIEW shown AS SELECT id, who, day FROM facts WHERE ok;
CREATE VIEW risky AS SELECT id, day FROM shown WHERE assert_true(id > 0) IS NULL;
CREATE VIEW few AS SELECT * FROM facts ORDER BY id LIMIT 3;
CREATE VIEW mixed AS SELECT id, name FROM plain UNION ALL SELECT id, who FROM shown;
CREATE TABLE remade (id INT, ratio DOUBLE);
CREATE VIEW dated AS SELECT id, ratio FROM remade;
DROP TABLE remade;
CREATE TABLE remade (id INT, ratio FLOAT);

SELECT id FROM facts WHERE day = 1 AND 2 < id AND who IN ('a', 'b') AND amount BETWEEN 1 AND 2;
SELECT id FROM facts WHERE (day + 1 = id OR ok) AND seen IS NULL AND id > rand() AND 1 = 1;
SELECT id FROM facts WHERE id BETWEEN 1 AND '2.5' AND day IN (SELECT id FROM plain WHERE id > 3);
SELECT id FROM facts WHERE tags = array(1) AND home.zip = 1 AND counts['a'] > 0 AND id <=> 1;
SELECT id FROM facts f WHERE EXISTS (SELECT 1 FROM plain p WHERE p.id = f.id AND f.day = 1);
SELECT 1 FROM facts f JOIN plain p ON f.id = p.id AND f.day = 1 AND p.id = 2 WHERE p.name < 'x';
SELECT 1 FROM facts f LEFT JOIN plain p ON f.day = 1 AND p.id = 2 WHERE p.id > 0 AND name IS NULL;
SELECT 1 FROM facts f RIGHT JOIN plain p ON f.day = 1 AND p.id = 2 WHERE day + 1 > 0 AND day < 9;
SELECT id FROM facts FULL JOIN plain USING (id) WHERE id = 1 AND day = 2;
SELECT id FROM facts LEFT JOIN plain USING (id) WHERE id + 1 = 2;
SELECT 1 FROM facts f LEFT SEMI JOIN plain p ON f.day = 1 AND p.id = 2;
SELECT 1 FROM facts f LEFT ANTI JOIN plain p ON f.day = 1 AND p.id = 2;
SELECT 1 FROM facts f RIGHT ANTI JOIN plain p ON f.day = 1 AND p.id = 2;
SELECT 1 FROM facts f, (plain p JOIN staff s ON p.id = s.id) WHERE s.team = 1 AND day = 2;
SELECT * FROM (SELECT day d, sum(id) s FROM facts GROUP BY day) t WHERE d = 1 AND s = 2;
SELECT * FROM (SELECT day d, sum(id) s FROM facts GROUP BY ROLLUP (day)) t WHERE d = 1;
SELECT * FROM (SELECT day, rank() OVER (ORDER BY id) r FROM facts) t WHERE day = 1;
SELECT * FROM (SELECT DISTINCT day, counts FROM facts) t WHERE day = 1 AND size(counts) = 1;
SELECT * FROM (SELECT day FROM facts LIMIT 2) t WHERE day = 1;
SELECT * FROM (SELECT id, who FROM facts UNION SELECT id, name FROM plain) t WHERE who = 'a';
SELECT * FROM (SELECT id FROM facts EXCEPT SELECT 1L * id FROM plain) t WHERE id = 1;
SELECT * FROM (SELECT id FROM facts UNION ALL SELECT id FROM plain LIMIT 1) t WHERE id = 1;
SELECT t FROM facts LATERAL VIEW OUTER explode(tags) x AS t WHERE day = 1 AND t = 2;
WITH w AS (SELECT * FROM facts WHERE id = 1) SELECT id FROM w WHERE day = 1;
WITH w AS (SELECT * FROM facts WHERE id = 1) SELECT 1 FROM w a, w b WHERE a.day = 1;
WITH w AS (SELECT * FROM facts WHERE id = 1), v AS (SELECT * FROM w WHERE day = 1)
    SELECT id FROM v WHERE ok AND id IN (SELECT id FROM w WHERE day = 2);
WITH w AS (SELECT * FROM facts WHERE id = 1), v AS (SELECT * FROM w WHERE day = 1)
    SELECT (SELECT max(id) FROM v WHERE ok);
WITH w AS (SELECT * FROM facts WHERE id = 1 LIMIT 1) SELECT 1;
SELECT count(who), count(CAST(who AS STRING)), max(CAST(tags AS ARRAY<INT>)),
    max(CAST(tags AS ARRAY<INT>)), sum(rand()), sum(rand()) FROM facts;
SELECT who IN (SELECT name FROM plain), id IN (SELECT name FROM plain) FROM facts;
SELECT name FROM sys.wm_resourceplans WHERE name = 'a';
SELECT id FROM plain FOR SYSTEM_TIME AS OF '2000-01-01 00:00:00+02:00';
SELECT id FROM plain FOR SYSTEM_TIME AS OF from_unixtime(-5);

SELECT id FROM shown WHERE day = 1 AND id + 1 = 2 AND who RLIKE 'a' AND upper(who) LIKE 'A%';
SELECT id FROM risky WHERE day = 1 AND id % 2 = 0;
SELECT id FROM few WHERE day = 1;
SELECT id FROM mixed WHERE name = 'a' AND id > 1;
SELECT * FROM dated WHERE id = 1 AND ratio > 1;
SELECT (SELECT max(id) FROM shown WHERE day = 1) FROM plain LEFT JOIN risky USING (id) WHERE day = 2;

INSERT INTO plain SELECT id, who FROM shown WHERE day = 1 LIMIT 2;
INSERT INTO plain (name) VALUES ('a'), (1 + 1);
INSERT INTO plain VALUES ('x', 'a');
INSERT OVERWRITE facts PARTITION (day = 1) (id) SELECT name FROM plain;
WITH w AS (SELECT * FROM edges) INSERT INTO facts
    SELECT bi, s, d, d, s, s, array(i), map(s, s), named_struct('city', s, 'zip', d), f FROM w;
CREATE TABLE floats (f FLOAT, d DATE, m MAP<TINYINT,TINYINT>);
INSERT INTO floats SELECT d, s, map(i, i) FROM edges;
UPDATE facts SET id = id + 1, amount = '1.5' WHERE day = 1 AND id IN (SELECT id FROM plain WHERE id = 2);
UPDATE plain SET name = (SELECT max(who) FROM shown WHERE day = 1);
UPDATE p SET name = f.who FROM plain p JOIN facts f ON p.id = f.id WHERE day = 1;
DELETE FROM facts;
DELETE FROM facts WHERE day = 1 OR id = 2;
DELETE p FROM facts f LEFT JOIN plain p ON p.id = f.id AND p.id > 1 WHERE day = 1;
MERGE INTO plain p USING staff s ON p.id = s.id AND p.id > 1 AND s.id > 2
    WHEN MATCHED AND s.team = 1 THEN DELETE WHEN MATCHED AND s.team = 2 THEN UPDATE SET name = s.name;
MERGE INTO plain p USING (SELECT id, name FROM staff LIMIT 2) s ON p.id = s.id AND p.id > 1
    WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT (id) VALUES (s.name);
MERGE INTO plain p USING shown s ON p.id = s.id AND s.day = 1 WHEN NOT MATCHED BY SOURCE THEN DELETE;
MERGE INTO plain p USING teams t ON p.id = t.id AND t.id = 1
    WHEN NOT MATCHED THEN INSERT VALUES (t.id, t.title)
    WHEN NOT MATCHED BY SOURCE THEN UPDATE SET name = NULL;
OPTIMIZE TABLE facts;

SELECT nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(nullif(
    nullif(nullif(nullif(nullif(1, 2), 2), 2), 2), 2), 2), 2), 2), 2), 2), 2), 2), 2), 2), 2), 2), 2);
