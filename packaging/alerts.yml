# SPDX-License-Identifier: GPL-2.0-only
groups:
  - name: maplescope
    rules:
      - alert: AllocIovaStall
        expr: >
          sum by (instance) (increase(maplescope_duration_seconds_count{op="alloc_iova"}[5m]))
          - sum by (instance) (increase(maplescope_duration_seconds_bucket{op="alloc_iova",le="0.016777215"}[5m]))
          > 0.5
        labels:
          severity: critical
        annotations:
          summary: A call to alloc_iova took over 16 ms, with interrupts off.
          action: Run "maplescope record --slow 1ms -d 1m" to see the device and the cause.
      - alert: AllocIovaSlow
        expr: >
          histogram_quantile(0.99, sum by (instance, le)
          (rate(maplescope_duration_seconds_bucket{op="alloc_iova"}[5m]))) > 0.0001
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: One call to alloc_iova in a hundred takes over 100 us.
      - alert: GapSearchStall
        expr: >
          sum by (instance) (increase(maplescope_duration_seconds_count{op="gap_search"}[5m]))
          - sum by (instance) (increase(maplescope_duration_seconds_bucket{op="gap_search",le="0.001048575"}[5m]))
          > 0.5
        labels:
          severity: warning
        annotations:
          summary: A gap search took over 1 ms, with its process's mmap_lock held for writing.
          action: Run "maplescope record --slow 1ms -d 1m" to see the process and its request.
      # It cannot be probed; or the file is stale; or the file went within the last
      # day from a machine that is still up.
      - alert: AllocIovaUnwatched
        expr: >
          max by (instance) (maplescope_observable{op="alloc_iova"}) == 0
          or max by (instance) (time() - node_textfile_mtime_seconds{file=~"(.*/)?maplescope.prom"}) > 300
          or (max by (instance) (max_over_time(maplescope_observable{op="alloc_iova"}[1d]))
          unless on (instance) maplescope_observable{op="alloc_iova"}
          unless on (instance) up == 0)
        for: 10m
        labels:
          severity: info
        annotations:
          summary: maplescope cannot see alloc_iova here, or has stopped writing.
      # A busy machine always loses a few. Stores' unknown path is no loss.
      - alert: MaplescopeLosingEvents
        expr: >
          sum by (instance, cause) (increase(maplescope_losses_total[15m]))
          > on (instance) group_left () 0.01 * sum by (instance) (increase(maplescope_events_total[15m]))
          or sum by (instance, op) (increase(maplescope_events_total{op!="store",path="unknown"}[15m]))
          > 0.01 * sum by (instance, op) (increase(maplescope_events_total[15m]))
        labels:
          severity: warning
        annotations:
          summary: Over 1% of the events were not counted or not timed, so the figures fall short.
          action: The manual's page on fleets says which capability the service needs to lose none.
