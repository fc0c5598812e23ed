# A redirect is a response like any other, unless the step asks to follow it.
env:
  baseUrl: http://127.0.0.1:18080
tasks:
  - name: not-followed
    steps:
      - http: { url: "{{ env.baseUrl }}/fixtures/redirect?hops=2" }
        assert:
          - status == 302
          - headers.location == "/fixtures/redirect?hops=1"

  - name: followed
    steps:
      - http:
          url: "{{ env.baseUrl }}/fixtures/redirect?hops=2"
          followRedirects: true
        assert:
          - status == 200
          - url endsWith "hops=0"
          - redirects map (it.status) == [302, 302]
