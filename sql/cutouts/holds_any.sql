-- Whether a box holds a quarter or more of any of some other boxes.
create or replace macro holds_any(box, others) as
    coalesce(
        list_bool_or([4 * shared_area(box, other) >= shared_area(other, other) for other in others]),
        false
    );
