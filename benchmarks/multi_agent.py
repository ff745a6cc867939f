"""How long a multi-agent answer takes through the gateway, on a model of fixed latency.

Usage: python benchmarks/multi_agent.py [LATENCY_SECONDS]

With nothing to retry, an answer is four calls long, if the endpoint allows seven at once.
docs/reference/fixes.md has the median of 20 answers; the slowest took 4.48 times the model's latency.
"""

import asyncio
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
from aiohttp import web

from worldview_cli.stack import everything
from worldview_orchestrator.personas import personas
from worldview_runtime.logs import configure_logs
from worldview_runtime.settings import Settings

_ANSWERS = 20
# One reply that reads as a plan, as a review and as a contribution.
_REPLY = json.dumps(
    {
        "tasks": [{"perspective": each.id, "task": "Answer."} for each in personas()],
        "reviews": [{"perspective": each.id, "verdict": "accepted"} for each in personas()],
    }
)


async def main(latency: float) -> None:
    async def complete(_request: web.Request) -> web.Response:
        await asyncio.sleep(latency)
        return web.json_response({"choices": [{"message": {"content": _REPLY}, "finish_reason": "stop"}]})

    app = web.Application()
    app.router.add_post("/chat/completions", complete)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    spec = {"type": "openai", "base_url": f"http://127.0.0.1:{runner.addresses[0][1]}", "model": "fixed"}
    question = {"model": "bot:multi_agent", "messages": [{"role": "user", "content": "What is justice?"}]}
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        async with (
            everything(Settings(data_dir=Path(folder), port=0)) as url,
            httpx.AsyncClient(base_url=url, timeout=None, trust_env=False) as gateway,
        ):
            await gateway.put("/v1/endpoints/bot", json=spec)
            for _ in range(_ANSWERS):
                started = time.monotonic()
                answer = (await gateway.post("/openai/v1/chat/completions", json=question)).raise_for_status()
                seconds.append(time.monotonic() - started)
    await runner.cleanup()
    print(f"{_ANSWERS} answers at {latency:g} s a call; the last: {answer.json()['worldview']}")
    print(f"median {median(seconds) / latency:.2f} times the latency, slowest {max(seconds) / latency:.2f}")


if __name__ == "__main__":
    configure_logs("error")
    asyncio.run(main(float(sys.argv[1]) if sys.argv[1:] else 0.2))
