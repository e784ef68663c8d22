"""An owner's own HTTP server, on loopback, and an OpenAPI description."""

import contextlib
import inspect
from collections import deque
from typing import NamedTuple

from aiohttp import web

SHOP = """
openapi: 3.0.3
servers:
  - url: https://{region}.shop.invalid/v1/
    variables: {region: {default: eu}}
security: [{key: []}]
paths:
  /orders/{id}:
    parameters: [{$ref: '#/components/parameters/Id'}]
    get:
      operationId: getOrder
      summary: Find an order.
      parameters:
        - {name: country, in: query, schema: {type: string, enum: [NO, SE, 2027-01-01]}}
        - {name: fields, in: query, explode: false, schema: {type: array, items: {type: string}}}
        - {name: phone, in: query, schema: {type: string}}
        - {name: session, in: cookie, schema: {type: string}}
        - {name: X-Key, in: header, required: true, schema: {type: string}}
    put:
      requestBody:
        content:
          application/json: {schema: {$ref: '#/components/schemas/Order'}}
  /photos:
    post:
      operationId: upload
      requestBody: {content: {multipart/form-data: {}}}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: integer}}
  schemas:
    Order:
      allOf:
        - properties:
            id: {type: string}
            made: {type: string, readOnly: true}
            parent: {$ref: '#/components/schemas/Order'}
          required: [made]
        - properties:
            count: {type: integer, minimum: 0, exclusiveMinimum: true}
            note: {type: string, nullable: true}
          required: [count]
"""


class Got(NamedTuple):
    method: str
    # As it was sent, with its query.
    target: str
    headers: dict
    body: bytes


class HttpServer:
    def __init__(self):
        self.got = []
        # Each is a response, a value for JSON, or a function of the request. Then it answers `{"ok": true}`.
        self.answers = deque()

    async def _answer(self, request):
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.got.append(Got(request.method, request.raw_path, headers, await request.read()))
        answer = self.answers.popleft() if self.answers else {"ok": True}
        answer = answer(request) if callable(answer) else answer
        answer = await answer if inspect.iscoroutine(answer) else answer
        return answer if isinstance(answer, web.StreamResponse) else web.json_response(answer)


@contextlib.asynccontextmanager
async def http_server(address="127.0.0.1"):
    server = HttpServer()
    runner = web.ServerRunner(web.Server(server._answer, access_log=None), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, address, 0).start()
    server.url = f"http://{address}:{runner.addresses[0][1]}"
    try:
        yield server
    finally:
        await runner.cleanup()
