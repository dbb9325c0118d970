-- Whether two boxes mark the same thing: they share at least half of what they cover together.
create or replace macro same_box(one, other) as
    one[1] is not null
    and other[1] is not null
    and 3 * shared_area(one, other) >= shared_area(one, one) + shared_area(other, other);
