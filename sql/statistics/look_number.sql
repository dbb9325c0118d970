-- Which look at an audit groups of `size` are, given the Ks at which it has been finished, in order.
-- Groups under 10 are a trial run and no look. A size that is not in the list counts as a first.
create or replace macro look_number(ks, pool_size, size) as
    list_transform(
        [[group_size(asked, pool_size) for asked in ks if group_size(asked, pool_size) >= 10]],
        lambda sizes: greatest(1, len(list_distinct(sizes[:list_position(sizes, size)])))
    )[1];
