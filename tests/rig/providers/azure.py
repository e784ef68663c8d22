"""Azure's REST API for speech."""

import re
from xml.etree import ElementTree

from aiohttp import web

from tests.rig.providers.server import KEY, StandIn, tone


class Azure(StandIn):
    provider = "azure"
    url_option = "speech_endpoint"
    path = "/cognitiveservices/v1"

    def routes(self):
        return [web.post(self.path, self._speak)]

    async def _speak(self, request):
        if request.headers.get("Ocp-Apim-Subscription-Key") != KEY:
            raise web.HTTPUnauthorized
        try:
            speak = ElementTree.fromstring(await request.text())
        except ElementTree.ParseError:
            raise web.HTTPBadRequest from None
        language = speak.get("{http://www.w3.org/XML/1998/namespace}lang")
        if not re.fullmatch("[a-z]{2,3}-[A-Z]{2}", language):
            raise web.HTTPBadRequest
        (voice,) = speak
        self.requests.append(
            {"language": language, "voice": voice.get("name"), "text": "".join(voice.itertext())}
        )
        kilohertz = re.fullmatch(r"raw-(\d+)khz-16bit-mono-pcm", request.headers["X-Microsoft-OutputFormat"])
        return web.Response(body=tone(0.2, 1000 * int(kilohertz[1])), content_type="audio/x-wav")
