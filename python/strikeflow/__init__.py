"""Subscribe to, control and feed a strikeflow daemon."""

from strikeflow._control import Control, ControlError
from strikeflow._decoding import decode
from strikeflow._messages import (
    Book,
    Chain,
    ChainOptions,
    Feed,
    Fit,
    Journal,
    Message,
    Risk,
    Status,
    Surface,
    SurfaceOptions,
)
from strikeflow._publisher import Publisher
from strikeflow._replay import RejectedInput, ReplayError, replay
from strikeflow._sockets import Curve
from strikeflow._subscriber import Gap, Restart, Subscriber, path

__all__ = [
    "Book",
    "Chain",
    "ChainOptions",
    "Control",
    "ControlError",
    "Curve",
    "Feed",
    "Fit",
    "Gap",
    "Journal",
    "Message",
    "Publisher",
    "RejectedInput",
    "ReplayError",
    "Restart",
    "Risk",
    "Status",
    "Subscriber",
    "Surface",
    "SurfaceOptions",
    "decode",
    "path",
    "replay",
]
