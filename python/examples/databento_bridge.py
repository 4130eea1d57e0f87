#!/usr/bin/env python3
"""Passes Databento's live data on to strikeflow. The key is read from DATABENTO_API_KEY.

databento_bridge.py GLBX.MDP3 mbp-10:ES.FUT definition:ES.OPT mbp-1:ES.OPT --stype-in parent
"""

import argparse
import contextlib

import databento

import strikeflow


class Bridge:
    """The gateway names and defines an instrument once, but a daemon may start at any time."""

    def __init__(self, feed: strikeflow.Publisher) -> None:
        self._feed = feed
        self._defined: dict[int, str] = {}

    def forward(self, record: databento.DBNRecord) -> None:
        instrument = record.instrument_id
        if isinstance(record, databento.InstrumentDefMsg):
            self._defined[instrument] = record.raw_symbol
            self._feed.send(record, retain=("definition", instrument))
        elif isinstance(record, databento.SymbolMappingMsg):
            if record.stype_out_symbol != self._defined.get(instrument):  # Ids are reused.
                self._feed.forget(("definition", instrument))
            self._feed.send(record, retain=("mapping", instrument))
        else:
            self._feed.send(record)


def subscription(text: str) -> tuple[str, list[str]]:
    schema, _, symbols = text.partition(":")
    if not symbols:
        raise argparse.ArgumentTypeError(f"expected SCHEMA:SYMBOL[,SYMBOL...], not {text!r}")
    return schema, symbols.split(",")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("dataset", help="such as GLBX.MDP3")
    parser.add_argument("subscriptions", nargs="+", type=subscription, metavar="SCHEMA:SYMBOLS")
    parser.add_argument("--stype-in", default="raw_symbol", help="the kind of the symbols")
    parser.add_argument("--bind", default="tcp://127.0.0.1:5555", help="where daemons connect")
    parser.add_argument("--gateway", help="a host in place of the dataset's own")
    parser.add_argument("--port", type=int, default=13000, help="of the gateway")
    arguments = parser.parse_args()

    # Only the gateway's heartbeats are passed on, so books go stale when its link is down.
    with strikeflow.Publisher(arguments.bind, heartbeat=None) as feed:
        live = databento.Live(
            gateway=arguments.gateway,
            port=arguments.port,
            heartbeat_interval_s=10,
            reconnect_policy=databento.ReconnectPolicy.RECONNECT,
        )
        live.add_callback(Bridge(feed).forward)
        for schema, symbols in arguments.subscriptions:
            # Definitions are sent when a session opens; a start of 0 asks for those too.
            start = 0 if schema == "definition" else None
            live.subscribe(arguments.dataset, schema, symbols, arguments.stype_in, start)
        live.start()
        with contextlib.suppress(KeyboardInterrupt):
            live.block_for_close()


if __name__ == "__main__":
    main()
