{{ config(materialized='ephemeral') }}
select * from {{ ref('staged') }} {% if var('night', 1) > 1 %} where id >= 3 {% endif %}
