# A task with "cookies: true" has a jar of its own. No jar spans tasks.
env:
  baseUrl: http://127.0.0.1:18080
tasks:
  - name: with-a-jar
    cookies: true
    steps:
      - name: receive it
        http: { url: "{{ env.baseUrl }}/fixtures/set-cookie?name=theme&value=dark" }
        assert:
          - headers.set-cookie startsWith "theme=dark;"
      - name: send it back
        http: { url: "{{ env.baseUrl }}/fixtures/echo" }
        assert:
          - body.cookies.theme == "dark"

  - name: in-another-task
    needs: [with-a-jar]
    cookies: true
    steps:
      - http: { url: "{{ env.baseUrl }}/fixtures/echo" }
        assert:
          - body.cookies == {}
