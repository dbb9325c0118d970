-- The difference in mean yes-count between two lists of members, inside or outside one fold.
create or replace macro fold_difference(top, bottom, fold, inside) as
    list_avg([member.yes for member in top if (member.fold = fold) = inside])
    - list_avg([member.yes for member in bottom if (member.fold = fold) = inside]);
