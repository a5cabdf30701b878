import json

import pytest

from workcrib_formats import documents


def services_of(result):
    return documents.load(result["yaml"]).data["services"]


def test_every_recipe_is_pinned_checked_and_on_loopback(crib):
    names = [each["name"] for each in crib.read("recipes://services")["recipes"]]
    result = crib.call("generate-compose", services=[{"name": name} for name in names])
    assert len(names) >= 12
    assert result["findings"] == []
    for name, service in services_of(result).items():
        assert service["healthcheck"]["test"], name
        assert all(port.startswith("127.0.0.1:") for port in service["ports"]), name
        assert "volumes" in service or name == "memcached"


def test_docker_compose_accepts_every_recipe_once_its_secret_is_set(crib, compose_config):
    for recipe in crib.read("recipes://services")["recipes"]:
        name = recipe["name"]
        result = crib.call(
            "generate-compose", services=[{"name": name}], outputFilePath=f"{name}.yaml"
        )
        config = compose_config(f"{name}.yaml", variables=result["variables"])
        assert config["services"][name]["image"] == recipe["image"]
    assert compose_config("postgres.yaml") is None


def test_values_stay_text(crib, compose_config):
    texts = ["no", "22:22", "1e3", "0o7", "089", "a: b # c", "two\nlines", "*x", "", "null", "é"]
    environment = {f"V{n}": text for n, text in enumerate(texts)}
    service = {
        "name": "on",
        "image": "a:1",
        "ports": ["22:22"],
        "environment": environment | {"D": "5$a"},
    }
    crib.call("generate-compose", services=[service], outputFilePath="compose.yaml")
    found = compose_config("compose.yaml")["services"]["on"]
    assert found["environment"] == environment | {"D": "5$$a"}  # `config` escapes it again
    assert found["ports"][0]["published"] == "22"


def test_a_project_gets_what_its_dependencies_call_for(crib):
    crib.write(
        "package.json",
        json.dumps({"dependencies": {"ioredis": "5"}, "devDependencies": {"mysql2": "3"}}),
    )
    crib.write("api/requirements.txt", "psycopg[binary]>=3\n")
    crib.write("Dockerfile", "FROM node:22 AS base\nEXPOSE 3000\nFROM base\n")
    result = crib.call("generate-compose", directory=".")
    app = services_of(result)["app"]
    assert result["services"] == ["app", "redis", "postgres"]
    assert sorted(result["variables"]) == ["POSTGRES_PASSWORD", "REDIS_PASSWORD"]
    assert app["ports"] == ["127.0.0.1:3000:3000"]
    assert app["depends_on"]["postgres"] == {"condition": "service_healthy"}
    assert app["environment"]["DATABASE_URL"].endswith("@postgres:5432/app")


def test_two_of_a_kind_get_their_own_port_and_secret(crib):
    result = crib.call("generate-compose", services=[{"name": n, "recipe": "pg"} for n in "ab"])
    assert services_of(result)["b"]["ports"] == ["127.0.0.1:5433:5432"]
    assert result["variables"] == ["A_PASSWORD", "B_PASSWORD"]


def test_a_given_secret_becomes_a_variable(crib):
    service = {"name": "a", "image": "a:1", "environment": {"API_TOKEN": "letmein"}}
    result = crib.call("generate-compose", services=[service])
    assert result["variables"] == ["API_TOKEN"]
    assert "letmein" not in json.dumps(result)


@pytest.mark.parametrize(
    ("services", "message"),
    [
        ([], "Give `services`"),
        ([{"name": "web"}], "no recipe for web"),
        ([{"name": "a b", "image": "a"}], "cannot name"),
        ([{"name": "redis"}, {"name": "redis"}], "2 services"),
        ([{"name": "redis", "dependsOn": ["x"]}], "not defined"),
        ([{"name": "redis", "ports": ["x"]}], "invalid port"),
        ([{"name": n, "image": "a", "ports": ["80:80"]} for n in "ab"], "both publish 80"),
    ],
)
def test_what_could_not_start_is_refused(crib, services, message):
    assert message in crib.error("generate-compose", services=services, outputFilePath="c.yaml")
    assert not (crib.folder / "c.yaml").exists()


def test_a_prisma_schema_names_its_database(crib):
    crib.write("prisma/schema.prisma", 'datasource db {\n  provider = "mysql"\n}\n')
    assert crib.call("generate-compose", directory=".")["services"] == ["mysql"]


def test_different_secrets_of_one_name_get_a_variable_each(crib):
    given = [
        {"name": name, "image": "a:1", "environment": {"PASSWORD": name * 9, "API_KEY": "plum"}}
        for name in "ab"
    ]
    result = crib.call("generate-compose", services=given)
    assert sorted(result["variables"]) == ["API_KEY", "A_PASSWORD", "B_PASSWORD"]


def test_a_password_beside_a_reference_is_left_out(crib):
    urls = {"A": "mysql://bob:plum@${HOST}/x", "B": "mysql://bob:${PASSWORD}@db/x"}
    result = crib.call("generate-compose", services=[{"name": "redis", "environment": urls}])
    written = services_of(result)["redis"]["environment"]
    assert (written["A"], written["B"]) == ("${A:?}", urls["B"])


def test_a_command_is_written_as_given(crib):
    given = {"name": "web", "image": "node:22", "command": "npm start -- ${PORT} 5$"}
    result = crib.call("generate-compose", services=[given])
    assert services_of(result)["web"]["command"] == "npm start -- ${PORT} 5$$"
