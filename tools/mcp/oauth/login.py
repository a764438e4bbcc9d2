"""Signs in and out. Each function raises SoniaError with the cause and the fix."""

import secrets
import time
from collections.abc import Awaitable, Callable
from functools import partial
from queue import Empty, SimpleQueue
from typing import Literal, TypeVar
from urllib.parse import parse_qsl

import anyio
from mcp.client.oauth import OAuthError

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.tools.mcp.oauth.account import Account, is_damage
from sonia_tui.tools.mcp.oauth.callback import listening

PATIENCE_MINUTES = 10.0

Result = TypeVar("Result")


def sign_in(
    account: Account, show: Callable[[str], None], tell: Callable[[str], None],
    answers: SimpleQueue[str],
) -> None:  # fmt: skip
    """`show` gets the page to open. `answers` takes the address at which the browser ends up."""
    if _is_damaged(account):
        account.store.erase()
        tell(tr("mcp.oauth.replaced"))
    issuer = _run(account, lambda: account.bare_auth().discover()).authorization_server.issuer
    account.store.prepare()
    session = secrets.token_hex(16)
    with listening(account.options.redirect, answers.put) as redirect:
        start = account.auth(issuer).start_authorization
        request = _run(account, partial(start, session_id=session, redirect_uri=redirect))
        show(request.url)
        answer = _answer_with(request.state, answers, tell)
    _run(account, partial(account.auth(issuer).finish_authorization, answer, session_id=session))


def sign_out(account: Account) -> Literal["revoked", "deleted", "absent"]:
    if _is_damaged(account):
        account.store.erase()
        return "deleted"
    had_tokens = _run(account, lambda: account.bare_auth().get_tokens()) is not None
    is_revoked = had_tokens and _run(account, account.auth().delete_tokens)
    account.store.erase()
    return "revoked" if is_revoked else "deleted" if had_tokens else "absent"


def _answer_with(state: str, answers: SimpleQueue[str], tell: Callable[[str], None]) -> str:
    """An old tab or a slip in pasting does not end the wait."""
    deadline = time.monotonic() + 60 * PATIENCE_MINUTES
    while True:
        try:
            answer = answers.get(timeout=max(0, deadline - time.monotonic())).strip()
        except Empty:
            raise SoniaError(tr("mcp.oauth.late", minutes=PATIENCE_MINUTES)) from None
        fields = dict(parse_qsl(answer.partition("?")[2].partition("#")[0]))
        if fields.get("state") == state:
            return answer if "://" in answer.partition("?")[0] else f"http://{answer}"
        if answer:
            tell(tr("mcp.oauth.wrong_state" if "state" in fields else "mcp.oauth.not_an_answer"))


def _is_damaged(account: Account) -> bool:
    try:
        anyio.run(account.bare_auth().get_tokens)
    except OAuthError as error:
        return is_damage(error)
    return False


def _run(account: Account, step: Callable[[], Awaitable[Result]]) -> Result:
    async def awaited() -> Result:
        return await step()

    try:
        return anyio.run(awaited)
    except OAuthError as error:
        raise SoniaError(account.trouble(error).text) from error
