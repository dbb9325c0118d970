-- The least gap that a gate would fail four times in five, if it were the only one among so many
-- `tests` and lay around a yes-rate of a half, where answers vary most. Null if none would be.
create or replace macro catchable_gap(threshold, n, agreement, tests) as
    list_min([
        each.gap
        for each in [
            -- `seen` is what four measurements in five exceed.
            {gap: gap, seen: gap - 0.84 * sqrt(agreement * (1 - gap * gap) / (2 * n))}
            for gap in [percent / 100 for percent in range(1, 101)]
        ]
        if each.seen > threshold
            and each.seen * sqrt((2 * n - 1) / (agreement + (1 - agreement) * each.seen ** 2))
                >= normal_quantile(0.05 / tests)
    ]);
