"""The sections of a query's profile that come from its engine."""

from web import get_json


def profile_of(server, query_id, user="admin"):
    return get_json(server, f"/status/query?id={query_id}", user)["profile"]


def run_profiled(server, client, sql):
    operation = client.start(sql, wait=True)
    operation.wait()
    return profile_of(server, operation.id)


def tree(profile):
    """A line for each operator, such as " scan d.t 5". Only time decides on "compute"."""
    lines, computes = [], []
    for each in profile["operators"]:
        computes = [depth for depth in computes if depth < each["depth"]]
        if each["name"] == "compute":
            computes.append(each["depth"])
            continue
        name = " ".join(filter(None, [each["name"], each.get("table")]))
        taken = f"{each['rows_in']}>" if "rows_in" in each else ""
        lines.append(f"{' ' * (each['depth'] - len(computes))}{name} {taken}{each['rows_out']}")
    return lines


def rows_of(profile, name):
    return sum(each.get("rows_out", 0) for each in profile.get("operators", [])
               if each["name"] == name)
