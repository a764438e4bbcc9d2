"""The files that may hold a secret, by their names."""

import os
import re
from functools import lru_cache
from pathlib import Path

from sonia_tui.config.settings.paths import config_dir, env_files

_NAMES_REMEMBERED = 20_000

# Case is ignored, as it is by the usual macOS disk.
_SENSITIVE = re.compile(
    r"""
    /( \.(ssh|gnupg|aws|azure|kube|docker|password-store|pki|mozilla|thunderbird|secrets?)
     | \.(netrc|npmrc|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|vault-token|s3cfg|envrc)
     | \.(bashrc|bash_(profile|login|logout|aliases)|zshrc|zshenv|zprofile|zlog(in|out)|profile)
     | \.(kshrc|t?cshrc|login|xprofile|\w*history) | fish_(history|variables) | config\.fish
     | \.config/(fish|nushell) | \.local/share/atuin
     | \.terraformrc | [^/]*\.tfrc\.json | [^/]*\.tfvars | \.yarnrc(\.yml)?
     | \.m2/settings(-security)?\.xml | \.gradle/gradle\.properties
     | (client_secrets?|service[_-]account|application_default_credentials)[^/]*\.json
     | \.claude\.json | claude_desktop_config\.json | \.?opencode\.jsonc?
     | ([^/]*[._-])?mcp([._-]?(config|settings|servers?))?\.jsonc? | \.codex/config\.toml
     | \.(gemini|qwen)/settings\.json | \.continue/(config\.(json|ya?ml)|mcpServers)
     | \.config/(goose/config\.yaml|zed/settings\.json)
     | \.env([._-][^/]*)? | [^/]*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|ovpn|tfstate)
     | id_(rsa|dsa|ecdsa|ed25519)[^/]* | ssh_host_\w+_key | authorized_keys | wallet\.dat
     | \.?credentials(\.(json|toml|ya?ml|db))? | secrets?\.(json|toml|ya?ml|txt)
     | auth\.json | mcp-tokens | \.mcp-auth | huggingface/(stored_)?tokens?
     | \.config/(gh|gcloud|rclone|op|sops|google-chrome|chromium|BraveSoftware)
     | keyrings | Library/(Keychains|Cookies) | Application\ Support/(Google|Firefox|BraveSoftware)
    )(/|$)
    | ^(/private)?/etc/(g?shadow|sudoers|master\.passwd|ssl/private|wireguard|NetworkManager)
    | ^/proc/(\d+|self|thread-self|kcore)(?!/net/|/mounts$)(/|$)
    | ^(/var)?/run/secrets
    | ^/dev/(?!(null|zero|u?random|std(in|out|err))$|shm/)
    """,
    re.VERBOSE | re.IGNORECASE,
)


@lru_cache(_NAMES_REMEMBERED)  # each confined command looks at much the same names
def has_sensitive_name(path: str) -> bool:
    return bool(_SENSITIVE.search(path))


def own_secrets(mcp_file: Path | None = None) -> list[Path]:
    """Her settings folder and the files that she was given, whatever they are called."""
    return [real(path.expanduser()) for path in (config_dir(), mcp_file, *env_files) if path]


def real(path: Path) -> Path:
    """Like `resolve`, but a loop of links is no error."""
    return Path(os.path.realpath(path))
