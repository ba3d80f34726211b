{#- On a later run the adapter takes it for a table, and leaves it as it is. -#}
{{ config(materialized='materialized_view', post_hook='alter materialized view {{ this }} rebuild') }}
select count(*) as orders from {{ ref('merged') }}
