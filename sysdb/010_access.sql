-- Who logged in, where that was a proxy user who acted for user_name.
ALTER TABLE query_history ADD COLUMN proxy_user TEXT;
ALTER TABLE audit_events ADD COLUMN proxy_user TEXT;

-- A grant may be on a column or a location, and may come from a user who has the grant option.
CREATE TABLE new_grants (
    kind         TEXT NOT NULL CHECK (kind IN ('USER', 'GROUP', 'ROLE')),
    name         TEXT NOT NULL,
    db           TEXT NOT NULL, -- empty for a location
    table_name   TEXT NOT NULL, -- empty for the whole database, or the location's real path
    privilege    TEXT NOT NULL, -- OWNER for the owner whom an administrator has named
    grantor      TEXT NOT NULL,
    grant_time   TIMESTAMP NOT NULL,
    column_name  TEXT NOT NULL DEFAULT '',
    grant_option INT NOT NULL DEFAULT 0,
    delegator    TEXT NOT NULL DEFAULT '', -- the grantor, if it rests on that user's grant option
    PRIMARY KEY (kind, name, db, table_name, column_name, privilege, delegator)
) WITHOUT ROWID;

INSERT INTO new_grants (kind, name, db, table_name, privilege, grantor, grant_time)
SELECT kind, name, db, table_name, privilege, grantor, grant_time FROM grants;
DROP TABLE grants;
ALTER TABLE new_grants RENAME TO grants;
CREATE INDEX grants_by_object ON grants (db, table_name);

ALTER TABLE role_members ADD COLUMN admin_option INT NOT NULL DEFAULT 0;

-- Of those who own a view or have passed on a grant, as of their last login.
CREATE TABLE known_groups (
    user_name   TEXT PRIMARY KEY NOT NULL,
    group_names TEXT NOT NULL -- a JSON array
) WITHOUT ROWID;

-- Until now, only an administrator could let anyone read through a view.
UPDATE tables SET declaration = json_set(declaration, '$.trusted', json('true'))
WHERE view_text IS NOT NULL;
