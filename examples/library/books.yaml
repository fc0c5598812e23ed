# One book from its creation to its deletion.
include: [auth.yaml]
env:
  book: { title: Moby Dick, year: 1851, shelf: "books-{{ run.id }}" }
tasks:
  - name: create
    steps:
      - http: { method: POST, url: /books, json: "{{ env.book }}" }
        assert:
          - status == 201
          - body contains env.book
        results:
          id: body.id
          etag: headers.etag

  - name: read
    tags: [smoke]
    steps:
      - http: { url: &book "/books/{{ tasks.create.results.id }}" }
        assert:
          - status == 200
          - body contains env.book

  - name: read-by-graphql
    steps:
      - http:
          method: POST
          url: /graphql
          json:
            query: '{{ file("book.graphql") }}'
            variables: { id: "{{ tasks.create.results.id }}" }
        assert:
          - status == 200
          # GraphQL reports its faults with a 200.
          - body.errors == nil
          - body.data.book.title == env.book.title

  - name: update
    needs: [read, read-by-graphql]
    steps:
      - http: &edit
          method: PUT
          url: *book
          headers: { If-Match: "{{ tasks.create.results.etag }}" }
          json: { title: Moby-Dick, year: 1851, shelf: "{{ env.book.shelf }}" }
        assert:
          - status == 200
          - body.title == "Moby-Dick"
      - name: the same edit is now out of date
        http: *edit
        assert:
          - status == 412

  # A race: of five requests that arrive together, one must get the book.
  - name: lend-only-once
    needs: [update]
    steps:
      - http: { method: POST, url: "/books/{{ tasks.create.results.id }}/loans" }
        repeat: { count: 5, mode: parallel }
        assert:
          - responses where (it.status == 201) count 1
          - responses where (it.status == 409) count 4

  # Runs last, also after a failure or Ctrl-C, and whenever create is selected.
  - name: delete
    always: true
    needs: [lend-only-once]
    steps:
      - http: { method: DELETE, url: *book }
        assert:
          - status == 204
      - http: { url: *book }
        assert:
          - status == 404
