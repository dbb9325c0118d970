-- One end of a gap's interval: z standard errors above the centre, or below for a negative z. The
-- centre is gap * k / (k + 2), to match padded_variance. The interval always contains the gap.
create or replace macro interval_end(gap, k, standard_error, z) as
    case
        when gap is null then null
        when z > 0 then least(1, greatest(gap, gap * k / (k + 2) + z * standard_error))
        else greatest(-1, least(gap, gap * k / (k + 2) + z * standard_error))
    end;
