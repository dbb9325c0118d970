-- Whether two groups share at least three quarters of their members.
create or replace macro mostly_the_same(one, other) as
    len(list_intersect([member.position for member in one], [member.position for member in other]))
    >= 0.75 * len(one);
