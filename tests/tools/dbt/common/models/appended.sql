{{ config(materialized='incremental', incremental_strategy='append',
          on_schema_change='append_new_columns') }}
select id {% if var('night', 1) > 1 %}, customer, amount {% endif %} from {{ ref('recent') }}
