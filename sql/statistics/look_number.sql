-- A "look" is a group size at which an audit has been finished. Given those Ks in order, this says
-- which look (1, 2, ...) has groups of `size`. Groups under 10 are a trial run and do not count. A
-- size that is not in the list is look 1.
create or replace macro look_number(ks, pool_size, size) as
    list_transform(
        [[group_size(asked, pool_size) for asked in ks if group_size(asked, pool_size) >= smallest_group()]],
        lambda sizes: greatest(1, len(list_distinct(sizes[:list_position(sizes, size)])))
    )[1];
