-- Whether an object whose box covers this share of the picture is large enough to teach a yes. A yes for
-- what a model cannot see teaches it to guess.
create or replace macro can_be_made_out(share) as
    share >= 0.01;
