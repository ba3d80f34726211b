{{ config(materialized='table', grants={'select': ['ann' if var('night', 1) == 1 else 'bob']}) }}
select customer, sum(amount) as total from {{ ref('staged') }} group by customer
