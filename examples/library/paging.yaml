# Fills a shelf of its own, walks its pages, and empties it.
include: [auth.yaml]
env:
  shelf: "paging-{{ run.id }}"
tasks:
  - name: fill
    steps:
      - http:
          method: POST
          url: /books
          json: { title: "Volume {{ repeat.index + 1 }}", year: 1900, shelf: "{{ env.shelf }}" }
        repeat: { count: 7 }
        assert:
          - responses where (it.status == 201) count 7
        results:
          # Only those that were made, so that `empty` still runs if one was not.
          ids: responses where (it.status == 201) map (it.body.id)

  - name: walk
    steps:
      - http:
          url: /books
          query: { shelf: "{{ env.shelf }}", after: "{{ default(previous.body.next, 0) }}" }
        repeat: { while: body.next != nil, max: 10 }
        assert:
          - responses map (len(it.body.books)) == [3, 3, 1]
          - flatten(responses map (it.body.books)) map (it.id) == tasks.fill.results.ids

  - name: empty
    always: true
    needs: [walk]
    steps:
      - http: { method: DELETE, url: "/books/{{ repeat.item }}" }
        repeat: { over: tasks.fill.results.ids, mode: parallel }
        assert:
          - responses where (it.status == 204) count 7
