{# The adapter's snapshots pass a database that is undefined, on which dbt fails. #}
{% macro impala__get_or_create_relation(database, schema, identifier, type) %}
    {{ return(dbt.default__get_or_create_relation(none, schema, identifier, type)) }}
{% endmacro %}
