-- Who logged in, where that was a proxy user who acted for user_name.
ALTER TABLE query_history ADD COLUMN proxy_user TEXT;
ALTER TABLE audit_events ADD COLUMN proxy_user TEXT;
