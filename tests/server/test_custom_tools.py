import json

from tests.support.app import footnoter, ok, problem
from tests.support.model import plan_reply
from tests.support.sandbox import DICE, need_sandbox
from tests.support.tooling import native_call


def register(api, name, code):
    return api.post("/tools/custom", json={"name": name, "code": code})


def servers(api, **query):
    return {tool["server"] for tool in ok(api.get("/tools", params=query))["tools"]}


def test_a_script_is_usable_at_once_and_until_it_is_deleted(open_app, llm):
    need_sandbox()
    api = open_app()
    made = ok(register(api, "Dice", DICE))
    assert (made["status"], made["tool_id"]) == ("success", "custom_dice")
    assert [(tool["name"], tool["policy"]) for tool in made["tools"]] == [("roll_dice", "allow")]
    assert "custom_dice_agent" in [agent["name"] for agent in ok(api.get("/agents"))["agents"]]
    assert servers(api, domain="dice") == servers(api, domain="custom_dice") == {"custom_dice"}

    llm.will_say(plan_reply("custom_dice_agent"), native_call("roll_dice", sides=20), "Rolled.")
    (call,) = api.ask("roll a 20 sided die")["tool_calls"]
    assert (call["wiring"], call["is_error"]) == ("sandbox", False) and "20-sided" in call["result"]

    llm.will_say(native_call("roll_dice", sides=8), "Rolled.")
    assert "8-sided" in footnoter("run", "roll an 8 sided die", "--json").stdout

    broken = register(api, "dice", "import random\ndef roll(:\n")
    assert problem(broken) == (422, "invalid_script")
    assert "SyntaxError" in broken.text and "line 2" in broken.text

    api = open_app(FOOTNOTER_TOOL_POLICIES=json.dumps({"custom": "ask"}))
    listed = ok(api.get("/tools/custom"))
    assert [(tool["name"], tool["code"]) for tool in listed["tools"]] == [("Dice", DICE)]
    assert listed["sandbox"]["available"]
    llm.will_say(native_call("roll_dice", sides=20))
    assert api.ask("roll a 20 sided die", tools=["Dice"], domain="dice")["status"] == "needs_approval"

    api = open_app(FOOTNOTER_SANDBOX="off")
    assert problem(register(api, "other", DICE)) == (503, "sandbox_unavailable")
    refused = api.post("/orchestrate", json={"query": "roll a die", "domain": "dice"})
    assert problem(refused) == (503, "tool_server_unavailable") and "FOOTNOTER_SANDBOX" in refused.text

    assert api.delete("/tools/custom/dice").status_code == 204
    assert "custom_dice" not in servers(api)
    assert problem(api.delete("/tools/custom/dice")) == (404, "unknown_custom_tool")
