-- Whether two boxes mark the same thing: their intersection is at least half of their union.
create or replace macro same_box(one, other) as
    one[1] is not null
    and other[1] is not null
    and 3 * shared_area(one, other) >= shared_area(one, one) + shared_area(other, other);
