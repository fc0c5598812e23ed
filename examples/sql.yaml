# Checks that cross from HTTP to a database. This one is SQLite's, in memory, and lasts as long as
# its task. For your own, set db to postgres://…, mysql://… or sqlite:PATH.
env:
  baseUrl: http://127.0.0.1:18080
  db: "sqlite::memory:"
tasks:
  - name: ledger
    steps:
      - http:
          method: POST
          url: "{{ env.baseUrl }}/login"
          json: { user: ada, password: lovelace }
        assert: [status == 200]
        results: { code: status }
      - sql:
          url: "{{ env.db }}"
          query: create table logins (name text, status integer, ok boolean, at timestamp)
      # A value is always a parameter, so no text can change the statement.
      - sql:
          url: "{{ env.db }}"
          query: insert into logins values ($1, $2, $3, $4)
          params: ["O'Hara", "{{ results.code }}", true, "{{ now() }}"]
        assert: [rowsAffected == 1]
      # The task keeps its connection, so a transaction can span steps.
      - sql: { url: "{{ env.db }}", query: begin }
      - sql: { url: "{{ env.db }}", query: delete from logins }
      - sql: { url: "{{ env.db }}", query: rollback }
      - sql: { url: "{{ env.db }}", query: select * from logins }
        assert:
          - rows count 1
          - rows[0].name == "O'Hara"
          - rows[0].status == 200
          - rows[0].ok == true
          - now() - rows[0].at < 1m
