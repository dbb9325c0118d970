-- One row per view with its comment and its columns' comments. Those in $first come first.
select
    view_name as name, views.comment,
    list((column_name, columns.comment) order by column_index) as columns
from duckdb_views() as views
join duckdb_columns() as columns on columns.table_oid = views.view_oid
where not views.internal
group by view_name, views.comment
order by list_position($first, view_name) nulls last, view_name;
