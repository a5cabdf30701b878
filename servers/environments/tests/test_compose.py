import json

import pytest

PROJECTS = {
    "ports": {
        "compose.yaml": """
services:
  web:
    image: web:1
    ports:
      - 3000
      - "3001-3002"
      - 8080:80
      - 8080:80/tcp
      - 9090-9091:8080-8081
      - 127.0.0.1:8001:8001
      - 127.0.0.1::5000
      - "[::1]:6001:6001"
      - "::1:6000:6000"
      - 6060:6060/UDP
      - 7000-7010:70
      - {target: 443, published: 8443, host_ip: 127.0.0.1, protocol: udp}
      - {target: "444", published: "8500-8510"}
""",
    },
    "interpolation": {
        ".env": "TAG=1.10\nEMPTY=\nPORT=81\nIMAGE=shop/${FLAVOUR:-api}\n",
        "compose.yaml": """
x-base: &base {image: "$IMAGE:${TAG}", ports: ["${PORT}:80"]}
services:
  a: {<<: *base}
  b: {<<: *base, ports: ["${NO:-${EMPTY:-82}}:80", "83${EMPTY-9}:80${PORT:+1}${NO+2}"]}
""",
    },
    "extends": {
        "lib/base.yaml": """
services:
  root: {image: base:1, ports: ["1:1"], environment: [A=1]}
  middle: {extends: root, ports: ["2:2"], depends_on: [db]}
""",
        "compose.yaml": """
services:
  db: {image: db:1}
  web: {extends: {file: lib/base.yaml, service: middle}, ports: ["3:3"], environment: {B: 2}}
  job: {extends: web, image: job:1, ports: !reset []}
""",
    },
    "include": {
        ".env": "TAG=2\n",
        "db/.env": "TAG=1\nPORT=55\n",
        "db/compose.yaml": 'services: {db: {image: "db:${TAG}", ports: ["${PORT}:5"]}}',
        "db/more.yaml": 'services: {db: {ports: ["6:6"]}}',
        "cache.yaml": "services: {cache: {image: cache:1}}",
        "compose.yaml": """
include: [cache.yaml, {path: [db/compose.yaml, db/more.yaml]}]
services: {web: {image: web:1, depends_on: [db], links: ["cache:c"]}}
""",
    },
    "overrides": {
        "compose.yaml": """
services:
  a: {image: a:1, ports: ["1:1"], depends_on: [b]}
  b: {image: b:1, ports: ["2:2"]}
  c: {image: c:1, ports: ["3:3"]}
  d: {image: d:1}
""",
        "over.yaml": """
services:
  a: {image: a:2, ports: ["1:1", "4:4"], depends_on: {c: {condition: service_started}}}
  b: {ports: !override ["5:5"]}
  c: {ports: !reset []}
  d: !reset null
""",
    },
}


def parse(crib, text, **arguments):
    return crib.call("parse-compose", filePath=crib.write("compose.yaml", text), **arguments)


def rules(result):
    return [(each["rule"], each["line"]) for each in result["findings"]]


def published(service):
    return [f"{each.get('published', '')}:{each['target']}" for each in service["ports"]]


def project(crib, name):
    for file, text in PROJECTS[name].items():
        crib.write(file, text)
    overrides = ["over.yaml"] * ("over.yaml" in PROJECTS[name])
    found = crib.call("parse-compose", filePath="compose.yaml", overrides=overrides)
    return {each["name"]: each for each in found["services"]}, overrides


@pytest.mark.parametrize("name", PROJECTS)
def test_it_agrees_with_docker_compose(crib, compose_config, name):
    def facts(service, host, needs):
        ports = [
            (each.get(host, ""), each.get("published", ""), each["target"], each["protocol"])
            for each in service.get("ports", ())
        ]
        return service["image"], sorted(ports), sorted(service.get(needs, ()))

    ours, overrides = project(crib, name)
    theirs = compose_config("compose.yaml", *overrides)["services"]
    assert {key: facts(each, "hostIp", "dependsOn") for key, each in ours.items()} == {
        key: facts(each, "host_ip", "depends_on") for key, each in theirs.items()
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("interpolation", {"a": ["81:80"], "b": ["82:80", "83:801"]}),
        ("extends", {"db": [], "web": ["1:1", "2:2", "3:3"], "job": []}),
        ("include", {"cache": [], "db": ["55:5", "6:6"], "web": []}),
        ("overrides", {"a": ["1:1", "4:4"], "b": ["5:5"], "c": []}),
    ],
)
def test_ports_follow_the_files_that_make_up_a_project(crib, name, expected):
    assert {key: published(each) for key, each in project(crib, name)[0].items()} == expected


def test_ports_and_words_are_not_read_as_yaml_1_1(crib):
    text = """
services:
  relay:
    image: relay:1.4
    ports:
      - 2525:25
      - 22:22
    restart: no
    environment:
      REGION: NO
"""
    [relay] = parse(crib, text)["services"]
    assert published(relay) == ["2525:25", "22:22"]
    assert (relay["restart"], relay["environment"]) == ("no", {"REGION": "NO"})


def test_each_fault_is_found_on_its_line(crib):
    found = parse(
        crib,
        """services:
  db:
    image: postgres:17
    ports: ["5432:5432"]
    environment: {POSTGRES_PASSWORD: letmein}
    depends_on: [web]
  web:
    image: web
    privileged: true
    ports: ["127.0.0.1:5432:80", "99999:1"]
    depends_on: [db, ghost]
    volumes: ["files:/files", "/var/run/docker.sock:/s"]
    enviroment: {}
    env_file: nowhere.env
    networks:
""",
    )
    assert not found["valid"]
    assert sorted(rules(found)) == [
        ("circular-dependency", 6),
        ("docker-socket", 12),
        ("empty-key", 15),
        ("exposed-database", 4),
        ("inline-secret", 5),
        ("invalid-port", 10),
        ("missing-dependency", 11),
        ("missing-env-file", 14),
        ("port-clash", 10),
        ("privileged", 9),
        ("undefined-resource", 12),
        ("unknown-key", 13),
        ("unpinned-image", 8),
    ]
    assert "letmein" not in json.dumps(found)


@pytest.mark.parametrize(
    ("first", "second", "clash"),
    [
        ("80:80", "80:81", True),
        ("1000-2000:1000-2000", "1500:1", True),
        ("127.0.0.1:80:80", "80:80", True),
        ("80:80", "80:80/udp", False),
        ("127.0.0.1:80:80", "127.0.0.2:80:80", False),
        ("0.0.0.0:80:80", "[::]:80:80", False),
        ("80", "80", False),
        ("0:80", "0:80", False),
        ("80-90:80", "80-90:80", False),
    ],
)
def test_ports_clash_only_on_one_address_and_protocol(crib, first, second, clash):
    services = {"a": {"image": "a:1", "ports": [first]}, "b": {"image": "b:1", "ports": [second]}}
    assert rules(parse(crib, json.dumps({"services": services}))) == [("port-clash", 1)] * clash


def test_profiles_choose_services(crib):
    text = "services: {a: {image: a:1}, b: {image: b:1, profiles: [x]}, c: {image: c:1, profiles: [y]}}"  # noqa: E501
    counts = [
        parse(crib, text, **given)["serviceCount"]
        for given in ({}, {"profiles": ["x"]}, {"profiles": []})
    ]
    assert counts == [3, 2, 1]
    assert "x and y" in crib.error("parse-compose", filePath="compose.yaml", profiles=["z"])


def test_variables_come_from_the_project_and_never_from_the_server(crib):
    crib.env["TAG"] = "9"
    found = parse(crib, 'services: {a: {image: "a:${TAG:-1}${HOME}"}}')
    assert found["services"][0]["image"] == "a:1"
    assert rules(found) == [("unset-variable", 1)]


def test_an_interpolated_secret_reaches_no_part_of_the_reply(crib, token):
    crib.write(
        ".env",
        f"DB_PASSWORD=plainword\nODD=q7Zr2xW9\nIMAGE={token}\nTAG=$DB_PASSWORD\nPIN=4821\nWORD=plainword",
    )
    for name in ("DB_PASSWORD", "ODD", "IMAGE", "TAG", "PIN", "WORD"):
        keys = {"image": "a:@", "build": "@", "restart": "@", "ports": ["@:80", "@"]}
        keys |= {
            key: ["@", "x=@", "@:/x"]
            for key in (
                "environment",
                "volumes",
                "depends_on",
                "networks",
                "env_file",
                "profiles",
                "secrets",
            )
        }
        replies = [
            crib.result(
                "parse-compose",
                filePath=crib.write("c.yaml", json.dumps(each).replace("@", f"${{{name}}}")),
            )
            for each in (
                {"services": {"a": keys}},
                {"include": ["@"]},
                {"services": {"a": {"extends": "@"}}},
            )
        ]
        assert [bool(reply.is_error) for reply in replies] == [False, True, True]
        for secret in ("plainword", "q7Zr2xW9", token, "4821"):
            assert secret not in repr(replies)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("services:\n  a:\n   image: [x\n", "line 3"),
        (BOMB, "aliases"),
        ("services: {a: {extends: b}, b: {extends: a}}", "a → b → a"),
        ("services: {a: {extends: {file: compose.yaml, service: a}}}", "circular"),
        ("include: [compose.yaml]", "circular"),
        ("include: [../../outside.yaml]", "outside the allowed"),
        ("include: ['oci://registry.example/stack']", "remote"),
        ("services:\n  a:\n    ports: 80", "line 3: `ports` must be a list"),
        ("services:\n  a:\n    image: ${", "line 3"),
        ("services: [a]", "must be a mapping"),
        ("web: {image: a}", "no `services`"),
        ("just text", "no Compose file"),
    ],
    ids=range(12),
)
def test_bad_input_gets_a_clear_error(crib, text, message):
    assert message in crib.error("parse-compose", filePath=crib.write("compose.yaml", text))


def test_a_large_project_is_counted_whole_and_can_be_read_in_parts(crib):
    text = json.dumps({"services": {f"s{n}": {"image": "a:1"} for n in range(500)}})
    found = parse(crib, text)
    assert found["serviceCount"] == 500
    assert "offset" in found["leftOut"]
    assert [each["name"] for each in parse(crib, text, offset=498)["services"]] == ["s498", "s499"]


def test_a_service_gets_its_env_files_and_the_name_of_its_project(crib):
    crib.write(".env", "PORT=81\n")
    crib.write("web.env", "DEBUG=yes\nWEB_PORT=$PORT\nANYTHING=letmein\n")
    text = """services:
  web:
    image: ${COMPOSE_PROJECT_NAME}-web:1
    env_file: [web.env, {path: absent.env, required: false}]
    environment: [DEBUG=no, PORT, UNSET]
"""
    [web] = parse(crib, text)["services"]
    assert web["image"] == "workspace-web:1"
    assert web["environment"] == {
        "DEBUG": "no",
        "WEB_PORT": "81",
        "ANYTHING": "[redacted]",
        "PORT": "81",
        "UNSET": None,
    }
    assert parse(crib, text + "name: shop")["services"][0]["image"] == "shop-web:1"
    crib.write("web.env", "not a variable")
    assert rules(parse(crib, text)) == [("broken-env-file", 4)]
