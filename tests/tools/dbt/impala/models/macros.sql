{{ config(materialized='table') }}
{{ answers(portable_expressions()) }}
