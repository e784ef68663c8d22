"""An OTLP/HTTP receiver on loopback."""

import asyncio

from aiohttp import web
from aiohttp.test_utils import TestServer
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


class Collector:
    def __init__(self):
        self.bodies = []
        # While it is clear, requests get no answer.
        self.answering = asyncio.Event()
        self.answering.set()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/v1/traces", self._receive)
        self._server = TestServer(app, host="127.0.0.1")
        await self._server.start_server()
        self.url = str(self._server.make_url(""))
        return self

    async def __aexit__(self, *_):
        self.answering.set()
        await self._server.close()

    @property
    def batches(self):
        return [
            one for body in self.bodies for one in ExportTraceServiceRequest.FromString(body).resource_spans
        ]

    def spans(self, name=None):
        every = [span for batch in self.batches for scope in batch.scope_spans for span in scope.spans]
        return [span for span in every if name in (None, span.name)]

    async def _receive(self, request):
        self.bodies.append(await request.read())
        await self.answering.wait()
        return web.Response(content_type="application/x-protobuf")


def attributes(of):
    return {one.key: getattr(one.value, one.value.WhichOneof("value")) for one in of.attributes}
