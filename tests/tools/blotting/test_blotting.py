"""What is blotted out and what stays. The cases are model-written, and no secret is real."""

import base64
import hashlib
import json
import time
from dataclasses import replace

import pytest

from sonia_tui.tools.blotting.secrets import BLOT, blotted

NOISE = "Zx9Qm4Lr7Tb2Wc8Nd5Hy3Kf6Vg1Js0PaUe4R"
ROWS = [base64.b64encode(hashlib.sha384(bytes([n])).digest()).decode() for n in range(6)]
KEY = "\n".join(
    ["-----BEGIN RSA PRIVATE KEY-----", *ROWS, "q2Lw9A==", "-----END RSA PRIVATE KEY-----"]
)
# The secret is between the guillemets.
SECRETS = r"""
password: «hunter2»
password: «swordfish»
Password: «correct horse battery staple»
password = «swordfish»
password:«hunter2»
Server=db;Uid=sa;Pwd=«hunter2»;
password: «123456»
password: «Summer(2024)»
password: «p@ss, w0rd; #1»
  POSTGRES_PASSWORD: «example»
  POSTGRES_PASSWORD: «my_secret_password»
      - MYSQL_ROOT_PASSWORD=«rootpw»
      - "DB_PASS=«letmein»"
export PGPASSWORD='«two words»'
API_KEY=«abc»
API_KEY="«abc def»"
+API_KEY=«abc123»
-STRIPE_SECRET=«plain»
+GITHUB_TOKEN=«abcdefgh»
SECRET_KEY = '«django-insecure-a(b)c#d»'
DB_PASSWORD_PROD=«opensesame»
DB_PASSWORD=${DB_PASSWORD:-«fallback1}»
MAPS_KEY=«a81bc81b-dead-4e5d-abff-90865d1e13b1»
aws_secret_access_key = «wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY»
spring.datasource.password=«tiger»
./app/.env:3:DB_PASSWORD=«two words»
config/db.yml-12-  password: «swordfish»
     4	password: «swordfish»
# password: «oldone»
{"user": "bob", "password": "«a \"b\" c»", "port": 5432}
{"password": «123456», "secret": null, "port": 1}
{"apiKey":"«abc»","clientSecret":"«def»"}
{"access_token": "«9f8e7d6c5b4a3210»", "token_type": "bearer"}
{"text": "{\"password\": \"«hunter2»\", \"user\": \"bob\"}"}
{"text": "USER=bob\nPASSWORD=«hunter2»\nPORT=1"}
"args": ["--api-key", "«abc123»", "--verbose"]
{'password': '«hunter2»'}
password: str = "«hunter2»"
os.environ["API_KEY"] = "«abc123»"
connect(user="bob", password="«hunter2»")
define('DB_PASSWORD', '«hunter2»');
'password' => '«hunter2»',
<password>«hunter2»</password>
**Password:** «hunter2»
ENV DB_PASSWORD «hunter2»
app --password «hunter2» --verbose
app --token=«9f8e7d6c5b4a» --verbose
Server=db;User Id=sa;Password=«hunter2»;Encrypt=true
//registry.example.org/:_authToken=«9f8e7d6c5b4a3210»
"auth": "«Ym9iOmh1bnRlcjIyMg==»"
machine example.org login bob password «swordfish»
requirepass «hunter2»
psk="«my home net»"
The wifi password is «hunter2»
the password is «swordfish»
Password for the bank: «swordfish»
PIN: «4821»
La password del wifi è «Gatto99»
password di casa: «girasole»
Parola d'ordine: «apriti sesamo»
chiave API = «abc123»
Codice di accesso: «8841»
origin	https://bob:«hunter2»@example.org/a.git (fetch)
origin	https://«0123456789abcdef0123456789abcdef01234567»@example.org/a.git (push)
DATABASE_URL=postgres://app:«p@ss/w0rd»@db:5432/app
redis://:«hunter2»@cache:6379
https://example.org/v1?api_key=«abc123»&page=2
> Authorization: Bearer «abc.def»
"Authorization": "Basic «Ym9iOnB3»"
Cookie: session=«abc123; theme=dark»
curl -s -u bob:«hunter2» https://example.org
mysql -u root -p«hunter2» app
CREATE USER bob IDENTIFIED BY '«hunter2»';
- name: DB_PASSWORD⏎  value: «swordfish»⏎- name: PORT
password: |⏎  «first row»⏎  «second row»⏎user: bob
Password:⏎«hunter2»⏎⏎Other
password = '''«one⏎two»'''
""".strip().splitlines()
HARMLESS = r"""
commit 96983dd0ca269ac398acd1a0bd050395664aa1b2
id: a81bc81b-dead-4e5d-abff-90865d1e13b1
sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
PWD=/home/bob/projects/app2024
token = next(tokens)
max_tokens: 100
eos_token: "<|endoftext|>"
tokenizer = "gpt2-medium-2019"
primary_key=True
sort_key: created_at
password = getpass.getpass("Password: ")
password = input("Password: ") or ask("again")
self.password = password
connect(user=user, password=password)
def login(user: str, password: str | None = None) -> None:
    password: Optional[str] = None
    password: str
api_key = os.environ["API_KEY"]
const secret = process.env.SECRET;
if password == expected:
    password: The password to log in with.
password: ${DB_PASSWORD}
password: "{{ vault_password }}"
POSTGRES_PASSWORD_FILE: /run/secrets/db
password_min_length = 12
PasswordAuthentication no
API_KEY=⏎PORT=8080
secrets:⏎  - db_password
tools/blotting/secrets.py:12:import os
/etc/passwd:root:x:0:0
--- PASS: TestLogin2024 (0.00s)
The password is incorrect.
La password è scaduta
  --password PASSWORD  the one to use
from huggingface_hub import hf_hub_download_to_the_cache
pip install sk-learn-contrib-lightning
git@example.org:bob/app.git
ssh://git@example.org:22/app.git
http://localhost:8080/users/bob@example.org
https://example.org:8443
headers = {"Authorization": f"Bearer {token}"}
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl bob
""".strip().splitlines()
TOKENS = [
    *(start + NOISE for start in ("ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "hf_")),
    *(start + NOISE for start in ("sk_live_", "xoxb-1234-", "AIza", "npm_", "123456789:AA")),
    "AKIA" + NOISE[:16].upper(),
    f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{NOISE}",
]


@pytest.mark.parametrize("case", SECRETS)
def test_the_secret_goes_and_the_rest_stays(case, settings):
    parts = case.replace("⏎", "\n").replace("»", "«").split("«")
    clean = blotted("".join(parts) + "\n", settings)
    if "${" in case:
        assert parts[1] not in clean
    else:
        assert clean == BLOT.join(parts[::2]) + "\n"
    assert blotted(clean, settings) == clean


@pytest.mark.parametrize("case", HARMLESS)
def test_ordinary_output_stays(case, settings):
    text = case.replace("⏎", "\n")
    assert blotted(text, settings) == text


@pytest.mark.parametrize("token", TOKENS)
def test_a_token_is_known_by_its_shape_even_when_the_text_ends_in_it(token, settings):
    for before in ("use ", "-", "+", "\x1b[32m", "one\\n"):
        assert blotted(f"{before}{token} now", settings) == f"{before}{BLOT} now"
    for length in range(24, len(token)):
        assert blotted(f"use {token[:length]}", settings) == f"use {BLOT}"


@pytest.mark.parametrize(
    "text",
    [
        KEY,
        json.dumps({"pem": KEY}),
        KEY.replace("\n", " ").replace("q2Lw9A== ", ""),
        KEY.replace("\n", "\n+"),
        KEY.replace("\n", "\nkeys/old.txt:7:"),
        KEY.replace("-\n", "-\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES\n\n", 1),
        KEY[:200],
        KEY[200:],
    ],
)
def test_no_row_of_a_private_key_stays(text, settings):
    clean = blotted(f"before it\n{text}\nafter it", settings)
    assert not any(
        row[at : at + 8] in clean for row in [*ROWS, "q2Lw9A=="] for at in {0, len(row) - 8}
    )
    assert clean.startswith("before it\n") and clean.endswith("\nafter it")


def test_a_known_secret_goes_without_its_name_and_when_cut(settings, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "plum-tree-house")
    monkeypatch.setenv("EDITOR", "plum-editor")
    settings = replace(settings, llm_api_key="our-very-own-key")
    assert blotted("plum-tree-house plum-editor", settings) == f"{BLOT} plum-editor"
    assert blotted("our-very-own-key, our-very-ow", settings) == f"[key], {BLOT}"


@pytest.mark.parametrize(
    "unit",
    [
        *(
            "a",
            " ",
            "\n",
            "\\",
            "password",
            "password: ",
            "token=",
            'token="',
            "password=a(",
            "sk-",
        ),
        *("://a:", "eyJ", "curl ", "password: |\n", "token='''", "Bearer ", "$6$", "pin: 1 "),
        *("BEGIN PRIVATE KEY-----", "END PRIVATE KEY-----\n", "sk-aaaaaaaaaaaaaaaaaa."),
    ],
)
def test_time_grows_no_faster_than_the_text(unit, settings):
    def seconds(characters):
        text, began = KEY[:100] + unit * (characters // len(unit)), time.process_time()
        blotted(text, settings)
        return time.process_time() - began

    assert seconds(160_000) < 50 * seconds(10_000) + 0.5  # a square would be 256 times
