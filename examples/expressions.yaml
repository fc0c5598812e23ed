# A tour of assertions. Change one, and the failure shows the values that it read.
env:
  baseUrl: http://127.0.0.1:18080
tasks:
  - name: products
    steps:
      - http: { url: "{{ env.baseUrl }}/fixtures/products" }
        assert:
          # The response
          - status in [200, 304]
          - headers.content-type startsWith "application/json"
          - duration.total < 10s
          # Lists, where "it" is the element
          - body.products count 3
          - body.products[-1].sku == "MUG-3"
          - body.products all (it.sku matches '^[A-Z]{3}-\d+$')
          - body.products any (it.tags contains "paper")
          - body.products where (it.stock == 0) map (it.sku) == ["PAD-2"]
          - sum(body.products map (it.stock)) == 128
          # Numbers are exact, however long
          - body.products[0].price + body.products[1].price == 0.3
          - body.revision != 9007199254740992
          # Types, and keys that are not there
          - body.revision is integer
          - not has(body, "error")
          - default(body.nextPage, 0) == 0
          # YAML needs quotes around an assertion that has a colon and a space
          - 'body.products[0] contains {"sku": "PEN-1", "stock": 120}'
