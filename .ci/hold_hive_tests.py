"""Fails if a replay of Hive's ordinary query tests, given as all.jsonl, is worse than it was."""

import json
import sys
from collections import Counter

# A few results hang on the order of tied rows, which differs from run to run.
LEAST_SAME = 3316
LEAST_RAN = 3100
MOST_DIFFERENT = 25

with open(sys.argv[1]) as lines:
    counts = Counter((line["kind"], line["result"]) for line in map(json.loads, lines)
                     if line.get("why") != "nanoseconds")
same, ran = counts["select", "same"], counts["set-up", "ran"]
different, aborted = counts["select", "DIFFERENT"], counts["file", "aborted"]
print(f"{same} SELECTs are the same (at least {LEAST_SAME}), {different} differ in more than "
      f"nanoseconds (at most {MOST_DIFFERENT}); {ran} other statements ran (at least {LEAST_RAN}); "
      f"{aborted} files were given up")
sys.exit(same < LEAST_SAME or ran < LEAST_RAN or different > MOST_DIFFERENT or aborted > 0)
