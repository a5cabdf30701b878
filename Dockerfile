FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/workcrib && /opt/workcrib/bin/pip install --no-cache-dir .

FROM python:3.13-slim
RUN useradd --create-home --uid 10001 workcrib
COPY --from=build /opt/workcrib /opt/workcrib
ENV PATH=/opt/workcrib/bin:$PATH
USER 10001
WORKDIR /home/workcrib
EXPOSE 8765
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8765/health')"]
ENTRYPOINT ["workcrib"]
CMD ["serve", "--host", "0.0.0.0", "--allowed-host", "localhost"]
