# The five kinds of request body. /fixtures/echo answers with what it received.
env:
  baseUrl: http://127.0.0.1:18080
defaults:
  baseUrl: "{{ env.baseUrl }}"
tasks:
  - name: json
    steps:
      # A string that is exactly one template takes the type of its value.
      - http:
          method: POST
          url: /fixtures/echo
          json: { qty: "{{ 1 + 2 }}", note: "{{ 1 + 2 }} mugs" }
        assert:
          - body.json.qty == 3
          - body.json.note == "3 mugs"

  - name: form
    steps:
      # Form and query values go out as typed, so 007 keeps its zeros.
      - http:
          method: POST
          url: /fixtures/echo
          query: { search: pens & pads }
          form: { code: 007 }
        assert:
          - body.query.search == "pens & pads"
          - body.form.code == "007"

  - name: text
    steps:
      # Only this kind has no default Content-Type.
      - http:
          method: PUT
          url: /fixtures/echo
          headers: { Content-Type: application/xml }
          body: <order qty="2"/>
        assert:
          - body.size == 16

  - name: file
    steps:
      # A path is relative to the plan, and the file is read when the plan loads.
      - http: { method: PUT, url: /fixtures/echo, bodyFile: files/stock.csv }
        assert:
          - body.headers.content-type == "application/octet-stream"
          - body.size == 25

  - name: multipart
    steps:
      - http:
          method: POST
          url: /fixtures/echo
          multipart:
            fields: { title: Stock }
            files:
              sheet: { path: files/stock.csv, contentType: text/csv }
        assert:
          - body.form.title == "Stock"
          - body.files.sheet.filename == "stock.csv"
          - body.files.sheet.contentType == "text/csv"
