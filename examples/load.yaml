# Searches for a second, four at a time, and prints the rate and the percentiles. To send on a fixed
# schedule instead, write `repeat: { for: 30s, rate: 200/s }`. The explorer's timeline (3) draws them.
env:
  baseUrl: http://127.0.0.1:18080
tasks:
  - name: search-holds-its-p95
    steps:
      - http:
          url: "{{ env.baseUrl }}/shop/search"
        repeat: { for: 1s, concurrency: 4 }
        assert:
          - responses count >= 4
          - responses all (it.status == 200)
          - percentile(responses map (it.duration.total), 95) < 5s
