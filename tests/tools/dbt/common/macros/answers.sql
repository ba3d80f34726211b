{# A row for each named expression, over one row of samples. #}
{% macro answers(expressions) %}
with samples as (
    select cast('2024-01-31 10:20:30' as timestamp) as early, cast('2025-03-02 11:00:00' as timestamp) as late,
           'a|bc|d' as words, 2 as two
)
{% for name, expression in expressions.items() %}
select '{{ name }}' as name, cast({{ expression }} as string) as answer from samples
{{ 'union all' if not loop.last }}
{% endfor %}
{% endmacro %}

{% macro portable_expressions() %}
{% set found = {
    'any_value': dbt.any_value('two'),
    'bool_or': dbt.bool_or('two = 2'),
    'bool_to_text': dbt.cast_bool_to_text('two = 2'),
    'cast': dbt.cast('two', dbt.type_numeric()),
    'concat': dbt.concat(['words', dbt.string_literal(dbt.escape_single_quotes("'s"))]),
    'date_trunc': 'cast(' ~ dbt.date_trunc('month', 'late') ~ ' as date)',
    'hash': dbt.hash('words'),
    'last_day': dbt.last_day('late', 'month'),
    'length': dbt.length('words'),
    'now': dbt.current_timestamp() ~ ' is not null',
    'position': dbt.position("'bc'", 'words'),
    'replace': dbt.replace('words', "'|'", "'-'"),
    'right': dbt.right('words', 'two'),
    'safe_cast': dbt.safe_cast("'12'", dbt.type_int()),
    'split_part': dbt.split_part('words', "'|'", 2),
} %}
{% for unit in ['hour', 'day', 'month', 'year'] %}
    {% do found.update({'add_' ~ unit: dbt.dateadd(unit, 'two', 'early')}) %}
{% endfor %}
{% for unit in ['second', 'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year'] %}
    {% do found.update({'diff_' ~ unit: dbt.datediff('early', 'late', unit)}) %}
{% endfor %}
{{ return(found) }}
{% endmacro %}
