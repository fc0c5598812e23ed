# Talks over a WebSocket, whose server answers each message with the same.
env:
  baseUrl: http://127.0.0.1:18080
defaults:
  baseUrl: "{{ env.baseUrl }}"
tasks:
  - name: chat
    steps:
      - websocket: { url: /fixtures/chat }
        open: chat
      - send: { to: chat, body: hello }
      - send: { to: chat, json: { say: hi, id: 7 } }
      - receive: { from: chat, where: body.id == 7 }
        assert:
          - body.say == "hi"
      # The first answer has waited for a step that takes it.
      - receive: { from: chat }
        assert:
          - text == "hello"
