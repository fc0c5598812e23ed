"""A server of the `websockets` library on loopback, on a thread of its own.

    server = WebSocketServer(handler, ssl=context, subprotocols=["chat"])

The handler is a coroutine that gets the library's connection. `connections` lists those.
"""

import asyncio
import contextlib
import threading

import websockets


async def echo(connection):
    async for message in connection:
        await connection.send(message)


class WebSocketServer:
    def __init__(self, handler=echo, **options):
        self.connections = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

        async def handle(connection):
            self.connections.append(connection)
            with contextlib.suppress(websockets.ConnectionClosed):
                await handler(connection)

        async def start():
            return await websockets.serve(handle, "127.0.0.1", 0, max_size=None, **options)

        self._server = self._call(start())
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"{'wss' if 'ssl' in options else 'ws'}://127.0.0.1:{self.port}"

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(timeout=20)

    def close(self):
        async def stop():
            self._server.close()
            for connection in self.connections:
                with contextlib.suppress(AttributeError):  # of TLS that has closed already
                    connection.transport.abort()
            await self._server.wait_closed()
        self._call(stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
