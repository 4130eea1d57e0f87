# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 15s

tests:
  - name: A daemon that stays down alerts, and one missed scrape does not
    interval: 15s
    input_series:
      - {series: 'up{job="strikeflow",instance="a"}', values: 1 0 1 1 0x10}
    alert_rule_test:
      - {alertname: StrikeflowDown, eval_time: 25s, exp_alerts: []}
      - {alertname: StrikeflowDown, eval_time: 1m, exp_alerts: []}
      - alertname: StrikeflowDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: strikeflow, instance: a}
            exp_annotations:
              summary: strikeflow does not answer at a.
              action: Read `journalctl -u strikeflow`. Exit status 2 is a bad configuration, and is not restarted.

  - name: A job that has vanished alerts too
    interval: 15s
    input_series:
      - {series: 'up{job="other"}', values: 1x10}
    alert_rule_test:
      - {alertname: StrikeflowDown, eval_time: 15s, exp_alerts: []}
      - alertname: StrikeflowDown
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, job: strikeflow}
            exp_annotations:
              summary: strikeflow does not answer.
              action: Read `journalctl -u strikeflow`. Exit status 2 is a bad configuration, and is not restarted.

  - name: Only the silent feed alerts
    interval: 15s
    input_series:
      - {series: 'strikeflow_feed_stale{feed="cme"}', values: 0x4 1x10}
      - {series: 'strikeflow_feed_stale{feed="opra"}', values: 0x15}
    alert_rule_test:
      - {alertname: StrikeflowFeedStale, eval_time: 1m, exp_alerts: []}
      - alertname: StrikeflowFeedStale
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, feed: cme}
            exp_annotations:
              summary: Feed cme is silent, so its prices are stale.
              action: Check the feed handler and the link to it. If the market is closed, have it send heartbeats.

  - name: A new gap alerts for five minutes
    interval: 15s
    input_series:
      - {series: 'strikeflow_feed_gaps_total{feed="cme"}', values: 3x4 4x40}
    alert_rule_test:
      - {alertname: StrikeflowFeedGaps, eval_time: 1m, exp_alerts: []}
      - {alertname: StrikeflowFeedGaps, eval_time: 8m, exp_alerts: []}
      - alertname: StrikeflowFeedGaps
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, feed: cme}
            exp_annotations:
              summary: Feed cme lost messages, or its handler restarted.
              action: Books mend at their next snapshot, but sums stay short. Raise the handler's send queue, or split the feed.

  - name: A rejection alerts with its reason
    interval: 15s
    input_series:
      - {series: 'strikeflow_records_rejected_total{feed="cme",reason="malformed"}', values: 0x4 1x40}
      - {series: 'strikeflow_records_rejected_total{feed="cme",reason="truncated"}', values: 7x45}
    alert_rule_test:
      - {alertname: StrikeflowRecordsRejected, eval_time: 1m, exp_alerts: []}
      - {alertname: StrikeflowRecordsRejected, eval_time: 8m, exp_alerts: []}
      - alertname: StrikeflowRecordsRejected
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, feed: cme, reason: malformed}
            exp_annotations:
              summary: Feed cme sends records that are rejected as malformed.
              action: The daemon's log names the cause. Mend the handler, or raise the limit that the log names.

  - name: Latency alerts once 5% of results have been slow for two minutes
    interval: 15s
    input_series:
      - {series: 'strikeflow_receive_to_publish_seconds_bucket{instance="a",le="0.01"}', values: 0+100x20 2095+95x20}
      - {series: 'strikeflow_receive_to_publish_seconds_bucket{instance="a",le="0.025"}', values: 0+100x41}
      - {series: 'strikeflow_receive_to_publish_seconds_bucket{instance="a",le="+Inf"}', values: 0+100x41}
    alert_rule_test:
      - {alertname: StrikeflowLatencyHigh, eval_time: 5m, exp_alerts: []}
      - {alertname: StrikeflowLatencyHigh, eval_time: 6m, exp_alerts: []}
      - alertname: StrikeflowLatencyHigh
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: More than 1% of results leave over 10 ms after their record came.
              action: Check that the back end is cuda and its cores are free. Move large chains' subscribers to bin/, or set publish.interval.

  - name: A failed journal alerts at once
    interval: 15s
    input_series:
      - {series: 'strikeflow_journal_failed{instance="a"}', values: 0 0 1 1}
    alert_rule_test:
      - {alertname: StrikeflowJournalFailed, eval_time: 15s, exp_alerts: []}
      - alertname: StrikeflowJournalFailed
        eval_time: 30s
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: The journal has failed. Prices flow, but are not recorded, and changes are refused.
              action: "`strikeflow ctl status` gives the cause. Free or replace the disk, then restart the daemon."

  - name: Only the chain whose fit grows old alerts
    interval: 15s
    input_series:
      - {series: 'strikeflow_fit_age_seconds{chain="ES"}', values: 0+15x20}
      - {series: 'strikeflow_fit_age_seconds{chain="SPX"}', values: 0.25x20}
    alert_rule_test:
      - {alertname: StrikeflowFitOld, eval_time: 2m, exp_alerts: []}
      - alertname: StrikeflowFitOld
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, chain: ES}
            exp_annotations:
              summary: The vols of chain ES were fitted over a minute of feed time ago.
              action: Look at iv_status in the chain's surface. Its option quotes may have stopped, or be crossed or stale.
