"""The real program, which is found in $PATH, on sockets in a scratch directory."""

import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import zmq
from programs import PATIENCE, SIMULATED_CHAINS, Daemon


@pytest.fixture
def folder(monkeypatch):
    """Short enough for the path of a socket."""
    with tempfile.TemporaryDirectory(prefix="strikeflow-") as name:
        monkeypatch.chdir(name)
        monkeypatch.setenv("XDG_RUNTIME_DIR", name)
        yield Path(name)


@pytest.fixture
def closing():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def spawn(folder, closing):
    @contextmanager
    def running(command, options):
        with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
            try:
                yield process
            finally:
                process.terminate()

    return lambda *command, **options: closing(running(command, options))


@pytest.fixture
def daemon(folder, spawn):
    return lambda *tables, **options: Daemon(folder, spawn, *tables, **options)


@pytest.fixture
def market(folder, spawn):
    """Eight seconds of the simulated market as market.dbn, and market.toml to price it."""
    endpoint = f"ipc://{folder}/simulated"
    feed = spawn("strikeflow", "feed", "--simulate", "--speed", "max", "--bind", endpoint)
    with zmq.Context.instance().socket(zmq.SUB) as socket:
        socket.rcvtimeo = PATIENCE * 1000
        socket.subscribe("")
        socket.connect(endpoint)
        records = b"".join(socket.recv_multipart()[-1] for _ in range(8000))
    feed.terminate()
    (folder / "positions.csv").write_text("symbol,quantity\nESH4 C4800,2\nESH4,-1\nLOST,1\n")
    (folder / "market.toml").write_text(SIMULATED_CHAINS)
    (folder / "market.dbn").write_bytes(records)
    return folder / "market.dbn"
