"""The medians in SVG: a panel for each measure, and a group of bars for each scenario."""

from peers.machine import Row
from peers.report import medians_of

BROKERS = {
    "covey": ("Covey", "#0b6bcb"),
    "artemis": ("Artemis", "#d9822b"),
    "rabbitmq": ("RabbitMQ", "#8a94a0"),
}
PANELS = {
    "rate": "Rate a second (more is better)",
    "cpu_us": "Broker CPU, µs a message",
    "rss_mib": "Broker memory, MiB",
}
LEFT, TOP, PANEL, LONGEST_BAR, BAR, GROUP = 130, 62, 250, 185, 14, 56


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{words}</text>'


def bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{BAR - 2}" fill="{colour}"/>'


def group(x: float, y: float, values: dict[str, float]) -> list[str]:
    """Each group has its own scale, since scenarios differ a hundredfold."""
    shapes = []
    for place, (broker, value) in enumerate(values.items()):
        width, top = LONGEST_BAR * value / max(values.values()), y + place * BAR
        shapes += [
            bar(x, top, width, BROKERS[broker][1]),
            text(x + width + 4, top + 10, f"{value:,.0f}"),
        ]
    return shapes


def chart(rows: list[Row]) -> str:
    medians = medians_of(rows)
    scenarios = list(dict.fromkeys(scenario for scenario, _ in medians if "-" in scenario))
    width, height, bold = (
        LEFT + PANEL * len(PANELS),
        TOP + GROUP * len(scenarios),
        ' font-weight="bold"',
    )
    shapes = [f'<rect width="{width}" height="{height}" fill="white"/>']
    for place, (name, colour) in enumerate(BROKERS.values()):
        shapes += [bar(LEFT + 100 * place, 10, 12, colour), text(LEFT + 100 * place + 17, 20, name)]
    for column, (metric, title) in enumerate(PANELS.items()):
        shapes.append(text(LEFT + column * PANEL, TOP - 14, title, bold))
        for row, scenario in enumerate(scenarios):
            values = {b: medians[scenario, b][metric] for b in BROKERS if (scenario, b) in medians}
            shapes += group(LEFT + column * PANEL, TOP + row * GROUP, values)
    shapes += [text(10, TOP + row * GROUP + 24, name, bold) for row, name in enumerate(scenarios)]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
    return "\n".join(
        [f'{head} font-family="sans-serif" font-size="12" fill="#1b1f24">', *shapes, "</svg>\n"]
    )
