import json
import shutil
import socket
from dataclasses import replace

import psycopg
import pytest

from workcrib_core.access import Caller


def configure(crib, **connections):
    crib.env["WORKCRIB_CONNECTIONS"] = json.dumps(connections)


def test_a_missing_file_is_not_created_and_another_kind_is_named(crib):
    configure(crib, gone=str(crib.folder / "gone.db"))
    assert "does not exist" in crib.error("explore-schema", dbPath="gone.db")
    assert "does not exist" in crib.error("explore-schema", connection="gone")
    assert list(crib.folder.iterdir()) == []
    name = crib.write("dump.sql", "CREATE TABLE a (x);\n" * 20)
    assert "not a database" in crib.error("run-query", dbPath=name, sql="SELECT 1")


def test_a_call_names_one_database_and_never_an_address(lite, crib):
    assert "The connections are shop" in crib.error("explore-schema")
    assert "either" in crib.error("explore-schema", dbPath="shop.db", connection="shop")
    message = crib.error("explore-schema", connection="postgresql://me:tulip@db.example/shop")
    assert "never an address" in message
    assert "tulip" not in message


def test_a_configured_file_may_lie_outside_the_allowed_folders(lite, crib, tmp_path):
    far = shutil.copy(lite.path, tmp_path / "far.db")
    assert "outside the allowed folders" in crib.error("explore-schema", dbPath=far)
    for address in (str(far), f"sqlite:///{far}", f"sqlite://{far}"):
        configure(crib, Far=address)
        assert crib.call("explore-schema", connection="far")["total"] == 0


def test_a_failed_connection_does_not_show_its_password(crib):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unused.getsockname()[1]}/shop"
        for start in ("postgres://me:tulip", "postgresql://me:tulip%zz", "mysql://me:tulip"):
            configure(crib, shop=f"{start}@{place}")
            message = crib.error("explore-schema", connection="shop")
            assert "shop" in message
            assert "tulip" not in message


def test_the_store_is_out_of_reach_by_link_or_copy(crib):
    store = crib.context.home / "workcrib.db"
    (crib.folder / "soft.db").symlink_to(store)
    (crib.folder / "hard.db").hardlink_to(store)
    shutil.copy(store, crib.folder / "copy.db")
    for path in (store, *crib.folder.iterdir()):
        configure(crib, mine=str(path))
        for where in ({"dbPath": path}, {"connection": "mine"}):
            assert "Workcrib's own" in crib.error("run-query", sql="SELECT * FROM tokens", **where)


@pytest.mark.store
def test_the_store_is_out_of_reach_however_it_is_spelt(crib, engine):
    if engine == "postgresql":
        url = crib.env["WORKCRIB_DATABASE_URL"]
        name = psycopg.conninfo.conninfo_to_dict(url)["dbname"]
        respelt = url.replace(f"/{name}", "/").replace("postgresql:", "postgres:")
        configure(crib, mine=f"{respelt}{'&' if '?' in url else '?'}dbname={name}")
    else:
        configure(crib, mine=f"sqlite:///{crib.folder}/../home/workcrib.db")
    assert "Workcrib's own" in crib.error("explore-schema", connection="mine")


def test_a_personal_token_gets_only_the_teams_connections(lite, crib):
    crib.context = replace(crib.context, caller=Caller("ada", "member"))
    assert "config add team_connections" in crib.error("explore-schema", connection="shop")
    crib.env["WORKCRIB_TEAM_CONNECTIONS"] = crib.env["WORKCRIB_CONNECTIONS"]
    assert crib.call("explore-schema", connection="shop")["total"] == 0
