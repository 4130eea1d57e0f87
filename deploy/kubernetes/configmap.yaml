# A configuration for each pod, by its name: the feed topics and the chains that it takes.
apiVersion: v1
kind: ConfigMap
metadata:
  name: strikeflow
data:
  strikeflow-0.toml: |
    [[feed]]
    connect = "tcp://feed-handler:5555"
    topics = ["ES"]

    [publish]
    bind = "tcp://*:5556"

    [metrics]
    listen = "0.0.0.0:9464"

    [journal]
    dir = "/var/lib/strikeflow/journal"

    [[chain]]
    name = "ES"
    underlying = "ESZ0"
    model = "black76"
    rate = 0.04
    vol = 0.15
    expiries = ["2030-12-20T14:30:00Z"]
    strikes = { from = 4000, to = 8000, step = 50 }

  strikeflow-1.toml: |
    [[feed]]
    connect = "tcp://feed-handler:5555"
    topics = ["CL"]

    [publish]
    bind = "tcp://*:5556"

    [metrics]
    listen = "0.0.0.0:9464"

    [journal]
    dir = "/var/lib/strikeflow/journal"

    [[chain]]
    name = "CL"
    underlying = "CLZ0"
    model = "black76"
    rate = 0.04
    vol = 0.35
    expiries = ["2030-12-20T14:30:00Z"]
    strikes = { from = 40, to = 120, step = 1 }
