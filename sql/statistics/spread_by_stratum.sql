-- For each stratum with a member of a cue's groups: `spread`, the sum of squared deviations of its
-- images' signs (+1 top, -1 bottom, else 0) from their mean, and the `variance` of its yes-counts.
create or replace macro spread_by_stratum(top_strata, bottom_strata, strata) as
    list_transform(
        [{top: list_histogram(top_strata), bottom: list_histogram(bottom_strata)}],
        lambda counts: list_transform(
            [
                {
                    above: coalesce(counts.top[number], 0)::bigint,
                    below: coalesce(counts.bottom[number], 0)::bigint,
                    size: strata[number].size,
                    variance: strata[number].variance
                }
                for number in list_sort(list_distinct(top_strata || bottom_strata))
            ],
            lambda part: {
                spread: part.above + part.below - (part.above - part.below) ** 2 / part.size,
                variance: part.variance
            }
        )
    )[1];
