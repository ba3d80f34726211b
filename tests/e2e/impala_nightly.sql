-- Loads a day of orders, and rebuilds the summaries that the dashboards read.
SET MEM_LIMIT=2g;
SET QUERY_TIMEOUT_S=600;
SET EXEC_TIME_LIMIT_S=3600;
SET MT_DOP=4;
SET SYNC_DDL=true;
SET COMPRESSION_CODEC=snappy;
SET PARQUET_FILE_SIZE=256m;
SET DECIMAL_V2=true;

CREATE DATABASE IF NOT EXISTS shop COMMENT 'Orders, by night';
USE shop;
INVALIDATE METADATA;

CREATE EXTERNAL TABLE IF NOT EXISTS raw_orders (
  id BIGINT, customer STRING, product STRING, units INT, price DECIMAL(9,2), placed STRING, url STRING
)
PARTITIONED BY (dt STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
STORED AS TEXTFILE
LOCATION '${var:landing}';
ALTER TABLE raw_orders ADD IF NOT EXISTS PARTITION (dt='${var:day}');
ALTER TABLE raw_orders RECOVER PARTITIONS;
REFRESH raw_orders;
REFRESH raw_orders PARTITION (dt='${var:day}');
SHOW PARTITIONS raw_orders;
SHOW FILES IN raw_orders;

CREATE TABLE IF NOT EXISTS orders (
  id BIGINT COMMENT 'from the shop', customer STRING, product STRING, units INT,
  amount DECIMAL(12,2), placed TIMESTAMP, source STRING, weight REAL
)
PARTITIONED BY (dt STRING)
SORT BY (customer, placed)
COMMENT 'One row for each order'
STORED AS PARQUET
TBLPROPERTIES ('owner.team'='data');
ALTER TABLE orders DROP IF EXISTS PARTITION (dt < '2023-01-01');
INSERT OVERWRITE orders PARTITION (dt) /* +SHUFFLE,CLUSTERED */
SELECT id, customer, lower(btrim(product)), units, CAST(units * price AS DECIMAL(12,2)),
       CAST(placed AS TIMESTAMP), parse_url(url, 'QUERY', 'ref'), units / 2, dt
FROM (SELECT *, row_number() OVER (PARTITION BY id ORDER BY placed DESC) AS n FROM raw_orders) t
WHERE n = 1;
INSERT OVERWRITE TABLE orders PARTITION (dt='${var:day}') [NOSHUFFLE]
SELECT id, customer, product, units, amount, placed, nvl(source, 'direct'), weight
FROM orders WHERE dt = '${var:day}';
COMPUTE INCREMENTAL STATS orders PARTITION (dt='${var:day}');
SHOW TABLE STATS orders;
SHOW COLUMN STATS orders;

DROP TABLE IF EXISTS kinds PURGE;
CREATE TABLE kinds (product STRING, label STRING) STORED AS PARQUET;
INSERT INTO kinds VALUES (('tea', 'Drinks'), ('jam', 'Food'));
INSERT /* +NOCLUSTERED */ INTO kinds (label, product) VALUES ('Food', 'cake');
COMPUTE STATS kinds;

DROP TABLE IF EXISTS totals_new;
CREATE TABLE totals_new STORED AS PARQUET AS
SELECT STRAIGHT_JOIN o.product, k.label, sum(o.units) AS units, sum(o.amount) AS revenue
FROM orders o JOIN /* +BROADCAST */ kinds k ON o.product = k.product
WHERE o.dt BETWEEN to_date(date_sub('${var:day}', 30)) AND '${var:day}'
GROUP BY 1, 2;
CREATE TABLE IF NOT EXISTS totals LIKE totals_new;
ALTER TABLE totals RENAME TO totals_old;
ALTER TABLE totals_new RENAME TO totals;
TRUNCATE TABLE IF EXISTS totals_old;
DROP TABLE totals_old;
ALTER TABLE totals SET TBLPROPERTIES ('loaded.for'='${var:day}');
COMMENT ON TABLE totals IS 'The last thirty days';
DROP STATS totals;
COMPUTE STATS totals (product, revenue);

CREATE VIEW IF NOT EXISTS ranking AS SELECT product FROM totals;
ALTER VIEW ranking AS
SELECT product, revenue, revenue / nullifzero(units) AS per_unit,
       rank() OVER (ORDER BY revenue DESC) AS place
FROM totals;
DESCRIBE FORMATTED orders;
EXPLAIN SELECT * FROM ranking;

-- report
SELECT count(*), ndv(customer), max(placed) FROM orders;
-- report
SELECT * FROM ranking ORDER BY place;
-- report
SELECT customer, trunc(placed, 'DAY') AS week, placed + INTERVAL 30 DAYS AS due,
       from_timestamp(placed, 'dd/MMM/yyyy HH:mm') AS stamp, source
FROM orders WHERE placed < '${var:day}' && source IREGEXP '^(MAIL|AD)$' ORDER BY id;
-- report
SELECT label, sum(units) FROM totals GROUP BY label ORDER BY label;
UNSET MEM_LIMIT;
