"""`workcrib token`, `workcrib access`, and which rule wins."""

import pytest

from workcrib_core.errors import UserError


def may(crib, user, tool):
    return crib.call("check-access", userId=user, tool=tool)["allowed"]


@pytest.mark.store
def test_a_token_is_shown_once_and_never_stored(crib, admin):
    token = admin("token", "create", "Sam")
    secret = token.partition("_")[2]
    assert len(secret) >= 43
    assert "Sam" in admin("token", "list")
    assert secret not in admin("token", "list") + admin("export")


def test_a_second_token_keeps_the_role_and_each_is_revoked_alone(crib, admin):
    admin("token", "create", "robin", "--role", "viewer")
    admin("token", "create", "ROBIN")
    assert (may(crib, "robin", "get-story"), may(crib, "robin", "create-story")) == (True, False)
    admin("token", "revoke", "1")
    assert may(crib, "robin", "get-story")
    assert admin("token", "revoke", "Robin") == "Revoked: 1, 2."


@pytest.mark.parametrize("user", [" ", "*", "Role:admin", "42"])
def test_a_user_id_cannot_look_like_a_group_or_a_tokens_id(admin, user):
    with pytest.raises(UserError, match="cannot be a user id"):
        admin("token", "create", user)


@pytest.mark.parametrize(
    ("rules", "allowed"),
    [
        ([], True),
        (["deny * log-*"], False),
        (["deny * log-time", "allow role:member log-*"], True),
        (["allow role:member log-time", "deny SAM *"], False),
        (["deny sam log-*", "allow sam log-time"], True),
        (["allow sam log-*", "deny sam *-time"], False),
        (["deny sam log-time", "allow sam log-time"], True),
        (["deny role:viewer log-time", "deny sam log-cost"], True),
    ],
    ids=str,
)
def test_the_most_particular_rule_wins_and_then_deny(crib, admin, rules, allowed):
    admin("token", "create", "sam")
    for rule in rules:
        admin("access", *rule.split())
    assert may(crib, "sam", "log-time") == allowed


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("access deny sma log-time", "Nobody is called sma"),
        ("access deny role:members log-time", "role:member"),
        ("access deny sam log-tim", "log-time"),
        ("access clear sam log-time", "no rule"),
        ("access role robin admin", "robin has no token"),
        ("token revoke 7", "No token"),
    ],
)
def test_a_slip_is_an_error_and_not_a_rule_that_guards_nothing(admin, words, message):
    admin("token", "create", "sam")
    with pytest.raises(UserError, match=message):
        admin(*words.split())
    assert "There are no rules." in admin("access")
