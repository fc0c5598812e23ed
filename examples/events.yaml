# Opens a stream of server-sent events, makes one happen, and checks that nothing else does.
env:
  baseUrl: http://127.0.0.1:18080
tasks:
  - name: event-follows-request
    steps:
      - http: { url: "{{ env.baseUrl }}/fixtures/events" }
        open: events
        assert:
          - status == 200
      - http: { method: POST, url: "{{ env.baseUrl }}/fixtures/say", json: { say: hi } }
        assert:
          - status == 202
      - receive: { from: events, where: 'event == "said"' }
        assert:
          - body.say == "hi"
      # The greeting came first, and has waited for a step that takes it.
      - receive: { from: events }
        assert:
          - event == "hello"
      - receive: { from: events, where: 'event == "error"', for: 200ms }
        assert:
          - messages count 0
