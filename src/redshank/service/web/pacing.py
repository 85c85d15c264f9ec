"""Lets large batches in one at a time, with room for other requests between them.

Parsing one stops every other request, and storing it stops every other writer.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable

from fastapi import Request, Response

LARGE_BODY_BYTES = 64 * 2**10
_LONGEST_GAP_SECONDS = 1


class Pacing:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._next_at = 0.0

    async def run(
        self, request: Request, handle: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        # The body is read first, so that a slow upload keeps nobody waiting.
        if len(await request.body()) <= LARGE_BODY_BYTES:
            return await handle(request)
        async with self._turn:
            await asyncio.sleep(self._next_at - time.monotonic())
            start = time.monotonic()
            try:
                return await handle(request)
            finally:
                end = time.monotonic()
                self._next_at = end + min(end - start, _LONGEST_GAP_SECONDS)
