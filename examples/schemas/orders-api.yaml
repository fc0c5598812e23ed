openapi: 3.1.0
info: { title: The orders API of vero-fixture, version: "1" }
servers:
  - url: http://127.0.0.1:18080
paths:
  /login:
    post:
      responses:
        "200":
          description: A bearer token
          content:
            application/json:
              schema:
                type: object
                required: [token]
                properties:
                  token: { type: string, pattern: "^tok-" }
        "400": { $ref: "#/components/responses/Error" }
  /orders:
    post:
      responses:
        "201":
          description: The new order
          headers:
            Location: { required: true, schema: { type: string } }
          content:
            application/json:
              schema: { $ref: order-response.json }
        4XX: { $ref: "#/components/responses/Error" }
  /orders/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: integer } }
    get:
      responses:
        "200":
          description: One order
          content:
            application/json:
              schema: { $ref: order-response.json }
        4XX: { $ref: "#/components/responses/Error" }
components:
  responses:
    Error:
      description: What was wrong with the request
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: { type: string }
