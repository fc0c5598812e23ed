# Issues: a snapshot of one, and a poll that outlasts the token that it began with.
include: [auth.yaml, flows.yaml]
tasks:
  - name: project
    steps:
      - call: create-project
        with: { name: issues }
        results: { repo: flow.repo }

  - name: close
    steps:
      - call: open-issue
        with: { repo: "{{ tasks.project.results.repo }}", title: "Close me, {{ run.id }}" }
        results: { number: flow.number }
      - http:
          method: PATCH
          url: "/api/v1/repos/{{ path(tasks.project.results.repo) }}/issues/{{ results.number }}"
          json: { state: closed }
        assert:
          - status == 201
          - body.state == "closed"
        snapshot:
          ignore: [id, number, "*_at", user, url, "*_url"]

  - name: track-time
    steps:
      - call: open-issue
        with: { repo: "{{ tasks.project.results.repo }}", title: "Time me, {{ run.id }}" }
        results:
          issue: '"/api/v1/repos/" + tasks.project.results.repo + "/issues/" + string(flow.number)'
      - http: { method: POST, url: "{{ results.issue }}/stopwatch/start" }
        assert: [status == 201]
      - name: let it run for 8 seconds
        waitFor:
          http: { url: /api/v1/user/stopwatches }
          until: body any (it.seconds >= 8)
          failIf: status != 200       # so one poll with an expired token fails the step
          interval: 500ms
      - http: { method: POST, url: "{{ results.issue }}/stopwatch/stop" }
        assert: [status == 201]
      - http: { url: "{{ results.issue }}/times" }
        assert:
          - status == 200
          - body count 1
          - body[0].time >= 8
