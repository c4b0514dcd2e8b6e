"""The same mirror, fed by a cluster's stream from its start. It needs nats-py.

EARMARK_NATS_URL=nats://USER:PASSWORD@HOST:4222 python docs/examples/nats_consumer.py
"""

import asyncio
import json
import os

import nats
from mirror import Mirror


async def main():
    client = await nats.connect(os.environ["EARMARK_NATS_URL"].split(","), max_reconnect_attempts=-1)
    # The mirror lives in memory, so it replays. One that keeps its data would use a durable consumer.
    stream = await client.jetstream().subscribe("events.>", stream="earmark-events", ordered_consumer=True)
    mirror = Mirror()
    async for message in stream.messages:
        mirror.take(json.loads(message.data))


asyncio.run(main())
