"""Reads through the JDBC source in a Spark session, and prints the answers as JSON."""

import json
import sys

from pyspark.sql import SparkSession
from pyspark.sql.functions import col

spark = (SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
         .config("spark.driver.bindAddress", "127.0.0.1").config("spark.driver.host", "127.0.0.1")
         .config("spark.sql.shuffle.partitions", "2").getOrCreate())


def read(**options):
    return spark.read.format("jdbc").options(url=sys.argv[1], user="spark", **options).load()


def ids(frame):
    return sorted(row.id for row in frame.select("id").collect())


people = read(dbtable="people")
print(json.dumps({
    "types": dict(people.dtypes),
    "first": people.where("id = 1").first(),
    "count": people.count(),
    "equal": ids(people.where(col("name") == "O'Neil")),
    "prefix": ids(people.where(col("name").startswith("a_"))),
    "infix": ids(people.where(col("name").contains("%"))),
    "listed": ids(people.where(col("id").isin(2, 3) & col("born").isNotNull())),
    "dated": ids(people.where("born > DATE '1990-01-01' "
                              "AND seen < TIMESTAMP '2025-01-01 00:00:00'")),
    "split": ids(read(dbtable="people", partitionColumn="id", lowerBound=1, upperBound=4,
                      numPartitions=3, fetchsize=1)),
    "query": read(query="SELECT max(pay) AS top FROM people").first().top,
}, default=str))
