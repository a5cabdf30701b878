"""Each tool on a usual input, and on one ten times the size.

`docker-compose` is a second peer where it is on the PATH.
"""

import shutil
import subprocess
from functools import partial
from typing import Any

from benchmarks.bench import Bench

SERVICE = """  service{n}:
    image: shop/service{n}:${{TAG:-1.0}}
    restart: unless-stopped
    ports:
      - "127.0.0.1:{port}:80"
    environment:
      LOG_LEVEL: info
      DATABASE_URL: postgres://app:${{PASSWORD_0}}@db/shop{n}
    volumes:
      - ./data/{n}:/data
"""
STAGE = """FROM python:3.13-slim AS stage{n}
WORKDIR /app
RUN apt-get update \\
    && apt-get install -y --no-install-recommends curl \\
    && rm -rf /var/lib/apt/lists/*
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
USER app
CMD ["python", "main.py"]
"""
VARIABLES = (
    "# Part {n}\nPASSWORD_{n}=secret-{n}\nPART{n}_PORT={n}\nURL_{n}=https://part.example/v1\n"
)


def run(bench: Bench) -> None:
    ours = bench.ours("environments")
    containers, variables = bench.peer("docker-compose"), bench.peer("environment-manager")

    def write(name: str, text: str) -> str:
        (bench.folder / name).write_text(text)
        return str(bench.folder / name)

    for scale, target in ((1, "50 ms"), (10, "linear")):
        count = 10 * scale
        text = "".join(VARIABLES.format(n=n) for n in range(2 * count))
        env, example = write(".env", text), write(".env.example", text)
        text = "".join(SERVICE.format(n=n, port=8000 + n) for n in range(count))
        compose = write("compose.yaml", "services:\n" + text)
        dockerfile = write("Dockerfile", "".join(STAGE.format(n=n) for n in range(3 * scale)))
        wanted = [
            {"name": f"s{n}", "image": "a:1", "ports": [f"{8000 + n}:80"]} for n in range(count)
        ]
        in_compose, in_env = f"{count} services", f"{6 * count} variables"
        work: list[tuple[str, str, dict[str, Any]]] = [
            ("parse-compose", in_compose, {"filePath": compose}),
            ("generate-compose", in_compose, {"services": wanted}),
            ("analyze-dockerfile", f"{3 * scale} stages", {"filePath": dockerfile}),
            ("list-environments", in_env, {"directory": str(bench.folder)}),
            ("get-env-vars", in_env, {"filePath": env}),
            ("compare-environments", in_env, {"filePathA": env, "filePathB": example}),
            ("validate-env", in_env, {"envFilePath": env, "templateFilePath": example}),
            ("generate-env-template", in_env, {"sourceFilePath": env}),
        ]
        for tool, size, arguments in work:
            peer = variables if "env" in tool else containers
            calls = [partial(side.call, tool, **arguments) for side in (ours, peer) if side]
            bench.compare(f"`{tool}`, {size}", *calls, target=target)
        if program := shutil.which("docker-compose"):
            bench.compare(
                f"`parse-compose`, {in_compose}",
                partial(ours.call, "parse-compose", filePath=compose),
                partial(subprocess.check_output, [program, "-f", compose, "config"], env=bench.env),
                peer="docker-compose config",
                target="2x",
                rounds=5,
            )
