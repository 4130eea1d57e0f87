"""Recordings into tables."""

import json
import subprocess

import pandas as pd
import pytest
from programs import GRID_CHAIN, START

import strikeflow


def write_books(path, symbols):
    books = (
        {"symbol": each, "ts": START, "bids": [[4800.1, 1]], "asks": [[4801, 3]]}
        for each in symbols
    )
    path.write_text("".join(json.dumps(book) + "\n" for book in books))
    return path


def test_symbols_stay_what_they_were(folder):
    symbols = ["17077", "NA", "=1+1", 'a,"b"\nc', "日経"]
    table = strikeflow.replay(write_books(folder / "books.jsonl", symbols))
    assert table.symbol.tolist() == symbols
    assert table.ts.tolist() == [pd.Timestamp(START)] * 5
    assert (table.bid_px_00[0], table.applied.dtype, table.volume.dtype) == (
        4800.1,
        "int64",
        "float64",
    )
    assert table.bid_px_01.isna().all()


def test_a_chain_has_the_very_doubles_of_the_json(folder):
    (folder / "es.toml").write_text(
        GRID_CHAIN.replace("[4700, 4800, 4900]", str([*range(3000, 7000, 20)]))
    )
    books = write_books(folder / "books.jsonl", ["ESH4"])
    table = strikeflow.replay(
        books, topic="chain/", every="end", config="es.toml", overrides={"chain.ES.vol": 0.2}
    )
    call = [
        "strikeflow",
        "replay",
        books,
        "--topic",
        "chain/",
        "-c",
        "es.toml",
        "--set",
        "chain.ES.vol=0.2",
    ]
    options = json.loads(subprocess.check_output(call).splitlines()[-1])["options"]
    assert table.vol.tolist() == [0.2] * 400
    assert table.theta.tolist() == options["theta"]
    assert table.option_symbol.tolist() == options["symbol"]


def test_samples_of_risk_keep_their_lists(market):
    table = strikeflow.replay(market, topic="risk/desk/ESH4/", every="2s", config="market.toml")
    assert set(table.sample_ts.diff().dropna()) == {pd.Timedelta("2s")}
    assert [len(row) for row in table.pnl.iloc[-1]] == [3, 3]


def test_faults_are_warnings_or_errors_with_their_cause(folder):
    books = write_books(folder / "books.jsonl", ["A"])
    assert strikeflow.replay(books, topic="book/B/").empty
    books.write_text(books.read_text() + "{oops}\n")
    with pytest.warns(strikeflow.RejectedInput, match="books.jsonl:2"):
        assert len(strikeflow.replay(books)) == 1
    with pytest.raises(strikeflow.ReplayError, match="absent"):
        strikeflow.replay("absent.dbn")
    with pytest.raises(strikeflow.ReplayError, match="not installed"):
        strikeflow.replay(books, program=folder / "strikeflow")
