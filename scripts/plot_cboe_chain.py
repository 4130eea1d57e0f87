#!/usr/bin/python3
"""Replays Cboe's download of the SPX chain, and plots its quotes against the fitted smiles."""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure  # type: ignore[import-untyped,import-not-found,unused-ignore]

Message = dict[str, Any]

CONFIG = """[[chain]]
name = "SPX"
underlying = "SPX"
model = "bsm"
rate = {rate}
vol = "surface"
contracts = "contracts.csv"
expiry_time = {{ SPX = "09:30 America/New_York", SPXW = "16:00 America/New_York" }}
"""
PLOTTED_YEARS = (7 / 365, 0.25, 1.5)
PLOTTED_DEVIATIONS = (-5, 3)


def read_chain(path: Path) -> tuple[float, dict[str, tuple[float, float]]]:
    """The index, and each symbol's bid and ask."""
    with path.open(newline="") as file:
        title, _, header, *rows = filter(None, csv.reader(file))
    quotes = {
        row[column]: (float(row[column + 3]), float(row[column + 4]))
        for row in rows
        for column in (header.index("Calls"), header.index("Puts"))
    }
    return float(title[1].removeprefix("Last:")), quotes


def replay(program: Path, chain: Path, time: str, rate: float) -> list[Message]:
    """The last surface message of each expiry that has a fit."""
    index, quotes = read_chain(chain)
    records: list[Message] = [{"symbol": "SPX", "ts": time, "price": index}]
    for symbol, prices in quotes.items():
        bids, asks = ([[price, 1]] if price else [] for price in prices)
        records.append({"symbol": symbol, "ts": time, "bids": bids, "asks": asks})
    with tempfile.TemporaryDirectory() as name:
        config, recording = Path(name, "spx.toml"), Path(name, "spx.jsonl")
        config.write_text(CONFIG.format(rate=rate))
        recording.write_text("\n".join(map(json.dumps, records)))
        Path(name, "contracts.csv").write_text("\n".join(["symbol", *quotes]))
        output = subprocess.check_output(
            [program, "replay", recording, "-c", config, "--every", "end", "--topic", "surface/"]
        )
    return [message for message in map(json.loads, output.splitlines()) if message["fit"]]


def bid_out_of_the_money(surface: Message) -> list[Message]:
    columns = surface["options"]
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return [
        row
        for row in rows
        if row["bid_iv"]
        and row["ask_iv"]
        and (row["strike"] >= surface["forward"]) == (row["right"] == "call")
    ]


def draw(above: Any, below: Any, surface: Message) -> None:
    """The smile, and under it the quotes' distance from it, which is too small to see there."""
    forward, rows = surface["forward"], bid_out_of_the_money(surface)
    at_the_money = min(rows, key=lambda row: abs(row["strike"] - forward))
    ratio = 1 + at_the_money["fit_vol"] * surface["years"] ** 0.5
    low, high = (forward * ratio**deviations for deviations in PLOTTED_DEVIATIONS)
    rows = [row for row in rows if low <= row["strike"] <= high]
    strikes = [row["strike"] for row in rows]
    bid, ask, fit = ([100 * row[key] for row in rows] for key in ("bid_iv", "ask_iv", "fit_vol"))
    for vols, label, colour in ((ask, "ask", "tab:orange"), (bid, "bid", "tab:blue")):
        above.plot(strikes, vols, ".", color=colour, markersize=3, label=label)
        gaps = [vol - fitted for vol, fitted in zip(vols, fit, strict=True)]
        below.plot(strikes, gaps, ".", color=colour, markersize=3)
    above.plot(strikes, fit, color="black", linewidth=0.8, label="fit")
    above.set_title(f"{surface['expiry'][:10]}, {365 * surface['years']:.0f} days", fontsize=10)
    below.axhline(0, color="black", linewidth=0.8)
    below.set_xlabel("strike")


def plot(surfaces: list[Message], path: Path) -> None:
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    axes: Any = figure.subplots(2, len(PLOTTED_YEARS), sharex="col", height_ratios=[3, 2])
    for column, years in enumerate(PLOTTED_YEARS):
        gaps = [abs(surface["years"] - years) for surface in surfaces]
        draw(axes[0, column], axes[1, column], surfaces[gaps.index(min(gaps))])
    axes[0, 0].set_ylabel("implied vol, %")
    axes[1, 0].set_ylabel("quote less fit, points")
    axes[0, 0].legend(frameon=False)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chain", type=Path, help="the CSV from Cboe's delayed quotes")
    parser.add_argument("--time", required=True, help="of the quotes, in ISO 8601")
    parser.add_argument("--rate", required=True, type=float)
    parser.add_argument("--image", required=True, type=Path, help="the file to write")
    parser.add_argument("--program", type=Path, default=Path("build/bin/strikeflow"))
    arguments = parser.parse_args()
    surfaces = replay(arguments.program, arguments.chain, arguments.time, arguments.rate)
    rows = [row for surface in surfaces for row in bid_out_of_the_money(surface)]
    inside = sum(row["bid_iv"] <= row["fit_vol"] <= row["ask_iv"] for row in rows)
    print(f"{inside} of {len(rows)} fitted vols are inside their quotes")
    plot(surfaces, arguments.image)


if __name__ == "__main__":
    main()
