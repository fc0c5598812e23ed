# One task for each row of a table that a spreadsheet can edit.
include: [auth.yaml]
tasks:
  - name: refuses
    each: { file: bad-books.csv }
    steps:
      - http:
          method: POST
          url: /books
          # A cell is text.
          json: { title: "{{ row.title }}", year: "{{ number(row.year) }}", shelf: "{{ row.shelf }}" }
        assert:
          - status == 422
          - body.error == row.error
