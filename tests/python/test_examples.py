"""The examples as users run them. The bridge's real client talks to a gateway on loopback."""

import os
import socket
import subprocess
import sys

import databento_dbn as dbn
import matplotlib.image
from programs import PACKAGE, PATIENCE, SIMULATED_CHAINS, eventually


def open_session(link):
    """The gateway's side of the handshake. Returns what was subscribed to."""
    link.sendall(b"lsg_version=1\ncram=challenge\n")
    lines = link.makefile()
    assert "dataset=GLBX.MDP3" in lines.readline()
    link.sendall(b"success=1|session_id=1\n")
    requests = ""
    while "start_session" not in (line := lines.readline()):
        requests += line
    link.sendall(bytes(dbn.Metadata("GLBX.MDP3", 0, None, dbn.SType.INSTRUMENT_ID, None)))
    return requests


def test_the_bridge_names_and_defines_again_for_a_daemon_that_restarts(
    market, daemon, spawn, closing
):
    records = dbn.DBNDecoder(has_metadata=False).write_and_decode(market.read_bytes())
    once = [
        each for each in records if isinstance(each, dbn.InstrumentDefMsg | dbn.SymbolMappingMsg)
    ]
    book = next(each for each in records if isinstance(each, dbn.MBP10Msg))
    running = daemon(SIMULATED_CHAINS)
    gateway = closing(socket.create_server(("127.0.0.1", 0)))
    gateway.settimeout(PATIENCE)
    spawn(
        *(sys.executable, PACKAGE / "examples/databento_bridge.py", "GLBX.MDP3"),
        *("mbp-10:ESH4,NQH4", "definition:ALL_SYMBOLS", "--bind", running.feed),
        *("--gateway", "127.0.0.1", "--port", gateway.getsockname()[1]),
        env=os.environ | {"DATABENTO_API_KEY": "db-" + "x" * 29},
    )
    link = closing(gateway.accept()[0])
    assert "schema=mbp-10|stype_in=raw_symbol|symbols=ESH4,NQH4" in open_session(link)
    link.sendall(b"".join(map(bytes, once)))

    def priced():
        link.sendall(bytes(book))
        chains = running.control.snapshot("chain/ES/ESH4/")
        return [(chain["status"], len(chain["options"]["strike"])) for chain in chains] == [
            ("ok", 82)
        ] * 3

    eventually(priced)
    running.restart()
    eventually(priced)
    assert running.control.status()["feeds"][0]["rejected"] == 0


def test_the_plot_draws_a_smile_and_prices(market):
    call = [
        sys.executable,
        PACKAGE / "examples/plot_day.py",
        market,
        "-c",
        "market.toml",
        "--every",
        "1s",
    ]
    subprocess.run([*call, "--expiry", "2024-02-16"], check=True)
    picture = matplotlib.image.imread("day.png")[..., :3]
    coloured = picture.max(axis=2) - picture.min(axis=2) > 0.3
    middle = coloured.shape[1] // 2
    assert min(coloured[:, :middle].sum(), coloured[:, middle:].sum()) > 500
