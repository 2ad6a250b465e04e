"""Medians, and their ratios to the best peer's."""

import statistics

from peers.machine import Row

METRICS = ("rate", "p99_ms", "cpu_us", "rss_mib", "start_s")  # only for rate is more better
QUIET = 0.25  # cores that the rest of the machine may use during a timed window


def runs_of(rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
    """The runs that gave figures, by scenario and broker."""
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        if "error" not in row:
            groups.setdefault((row["scenario"], row["broker"]), []).append(row)
    return groups


def medians_of(rows: list[Row]) -> dict[tuple[str, str], dict[str, float]]:
    return {
        key: {m: statistics.median(r[m] for r in runs) for m in METRICS if m in runs[0]}
        for key, runs in runs_of(rows).items()
    }


def report(rows: list[Row]) -> None:
    """Medians over the runs, then each median divided by the best peer's."""
    groups, medians = runs_of(rows), medians_of(rows)

    def line(*cells: str) -> None:
        print(f"{cells[0]:16}{cells[1]:9}" + "".join(f"{cell:>11}" for cell in cells[2:]))

    line("median", "", *METRICS, "rate range", "busy runs")
    for key, median in medians.items():
        rates = [r["rate"] for r in groups[key] if "rate" in r]
        spread = f"{(max(rates) - min(rates)) / median['rate']:.0%}" if rates[1:] else "-"
        noise = [r["other_cores"] > QUIET for r in groups[key] if "other_cores" in r]
        busy = f"{sum(noise)}/{len(noise)}" if noise else "-"
        line(*key, *(f"{median[m]:.2f}" if m in median else "-" for m in METRICS), spread, busy)
    print()
    line("to best peer", "", *METRICS)
    for (scenario, name), median in medians.items():
        if peers := [
            p for (s, b), p in medians.items() if s == scenario and b not in ("covey", "disk")
        ]:
            best = {m: (max if m == "rate" else min)(p[m] for p in peers) for m in median}
            line(
                scenario,
                name,
                *(f"{median[m] / best[m]:.3f}" if best.get(m) else "-" for m in METRICS),
            )
