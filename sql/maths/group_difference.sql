-- The sum of a list's entries at the indexes `top_places`, minus the sum at `bottom_places`.
create or replace macro group_difference(entries, top_places, bottom_places) as
    list_sum(list_select(entries, top_places)) - list_sum(list_select(entries, bottom_places));
