"""The real Home Assistant with demo devices and its MCP server, on loopback alone.

It runs on Home Assistant's own Python: `server.py FOLDER PORT`. Its first line is a token. Each
line that it is sent names a home to arrange ("en", "it" or "demo") or is empty, and is answered
with the state of every device. Nothing that discovers devices or goes online is loaded.
"""

import asyncio
import json
import logging
import sys
import tomllib
from datetime import timedelta
from functools import partial
from pathlib import Path
from unittest.mock import AsyncMock

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.components import demo, http
from homeassistant.components.demo import cover, lock
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.helpers import area_registry, entity_registry
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.setup import async_setup_component

HOME = tomllib.loads(Path(__file__).with_name("home.toml").read_text())
DOMAINS = ["binary_sensor", "climate", "cover", "fan", "light", "lock", "media_player"]
DOMAINS += ["sensor", "switch", "valve"]
MOVING = ("opening", "closing", "locking", "unlocking")


def fit_for_tests():
    logging.disable(logging.ERROR)  # a call that a device refuses is no fault of the test's
    http.async_get_source_ip = AsyncMock(return_value="127.0.0.1")  # it would seek a route out
    demo.COMPONENTS_WITH_CONFIG_ENTRY_DEMO_PLATFORM[:] = DOMAINS
    lock.LOCK_UNLOCK_DELAY = 0
    lock.DemoLock.unique_id = property(lambda self: self.name)  # or it could have no room
    step = timedelta(milliseconds=20)
    cover.async_track_utc_time_change = partial(async_track_time_interval, interval=step)


async def started(folder, port):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    config = {"http": {"server_host": "127.0.0.1", "server_port": port}}
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    await async_process_ha_core_config(hass, {"unit_system": "metric"})
    # If the port were taken, it would fall back to its default one, on every address.
    http.config.HTTPConfigStore.async_get_fallback_config = AsyncMock(side_effect=OSError(port))
    http.config.HTTPConfigStore.async_schedule_revert_to_stable = lambda _: None
    for name in ("homeassistant", "http", "api", "demo", "mcp_server"):
        assert await async_setup_component(hass, name, config), name
    flow = await hass.config_entries.flow.async_init("mcp_server", context={"source": "user"})
    await hass.config_entries.flow.async_configure(flow["flow_id"], {})
    await hass.async_start()
    await hass.async_block_till_done()
    return hass


async def long_lived_token(hass):
    owner = await hass.auth.async_create_user("Owner", group_ids=["system-admin"])
    token = await hass.auth.async_create_refresh_token(
        owner, client_name="sonia", token_type="long_lived_access_token",
        access_token_expiration=timedelta(days=1),
    )  # fmt: skip
    return hass.auth.async_create_access_token(token)


def arrange(hass, home, at_first):
    entities, areas = entity_registry.async_get(hass), area_registry.async_get(hass)
    own = {} if home == "demo" else {each["demo"]: each for each in HOME.values()}
    for id, fields in at_first.items():
        device, entity = own.get(id), entity_of(hass, id)
        async_expose_entity(hass, "conversation", id, bool(device) or not own)
        if entities.async_get(id):
            name, room = device[home] if device else (None, None)
            area = room and areas.async_get_or_create(room).id
            entities.async_update_entity(id, name=name, area_id=area)
        for field, value in (fields | (device or {}).get("start", {})).items():
            setattr(entity, field, value)
        entity.async_write_ha_state()


def entity_of(hass, id):
    return hass.data["entity_components"][id.partition(".")[0]].get_entity(id)


def plain_fields(entity):
    """The demo keeps its state in these. An "_attr_" is stored with one more underscore."""
    fields = ((name.replace("__attr", "_attr"), value) for name, value in vars(entity).items())
    return {k: v for k, v in fields if k[0] == "_" and isinstance(v, str | int | float | None)}


async def states(hass):
    while True:
        await hass.async_block_till_done()
        found = hass.states.async_all(DOMAINS)
        if not any(each.state in MOVING for each in found):
            return {each.entity_id: summary(each) for each in found}
        await asyncio.sleep(0.02)


def summary(state):
    has = state.attributes.get
    values = {
        "state": state.state, "brightness": has("brightness") and round(has("brightness") / 2.55),
        "position": has("current_position"), "temperature": has("temperature"),
        "speed": has("percentage"),
    }  # fmt: skip
    return {key: value for key, value in values.items() if value is not None}


async def main(folder, port):
    fit_for_tests()
    hass = await started(folder, int(port))
    at_first = {
        id: plain_fields(entity_of(hass, id)) for id in hass.states.async_entity_ids(DOMAINS)
    }
    print(await long_lived_token(hass), flush=True)
    while line := await asyncio.to_thread(sys.stdin.readline):
        if home := line.strip():
            arrange(hass, home, at_first)
        print(json.dumps(await states(hass)), flush=True)
    await hass.async_stop()


asyncio.run(main(*sys.argv[1:]))
