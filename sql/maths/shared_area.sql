-- The area of the intersection of two boxes, each given as [left, top, right, bottom].
create or replace macro shared_area(one, other) as
    greatest(0, least(one[3], other[3]) - greatest(one[1], other[1]))
    * greatest(0, least(one[4], other[4]) - greatest(one[2], other[2]));
