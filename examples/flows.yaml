# A flow adds a book, and its undo removes the book once no task needs it, also after a failure.
env:
  baseUrl: http://127.0.0.1:18080
defaults:
  baseUrl: "{{ env.baseUrl }}"
  auth: { bearer: "{{ tasks.login.results.token }}" }
flows:
  add-book:
    params: { title: null, year: 1843, lent: false }     # null: the caller must give it
    steps:
      - http:
          method: POST
          url: /books
          json: { title: "{{ params.title }}", year: "{{ params.year }}", shelf: "flows-{{ run.id }}" }
        assert: [status == 201]
        results: { id: body.id }
        undo:
          - http: { method: DELETE, url: "/books/{{ results.id }}" }
            assert: [status == 204]
      - http: { method: POST, url: "/books/{{ results.id }}/loans" }
        when: params.lent
        assert: [status == 201]
tasks:
  - name: login
    steps:
      - http:
          method: POST
          url: /oauth/token
          auth: { basic: { user: library-tests, password: local-client-secret } }
          form: { grant_type: client_credentials }
        assert: [status == 200]
        results: { token: body.access_token }

  - name: stock
    steps:
      - call: add-book
        with: { title: Notes }
      - call: add-book
        with: { title: Flatland, year: 1884, lent: true }
        results: { lentId: flow.id }

  - name: lend-twice
    steps:
      - http: { method: POST, url: "/books/{{ tasks.stock.results.lentId }}/loans" }
        assert: [status == 409]
