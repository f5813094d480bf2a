"""Every secret here is made up, and put together at run time so that no scanner takes it for a real one."""

import base64
import io
import json
import random
import string
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxls.base.secrets import MASK, mask_file, mask_output, mask_secrets, mask_typed, streams
from ctxls.base.secrets.streams import mask_blocks
from tests.support.made_up_secrets import HEX, KEY_LINES, TOKEN, noise, private_key
from tests.support.quick import examples

MASKERS = (mask_secrets, mask_output, mask_typed)
UPPER = string.ascii_uppercase + "234567"
TOKENS = [
    *(("ghp_", noise(36)), ("ghs_", noise(36)), ("github_pat_", f"{noise(22)}_{noise(59)}"), ("glpat-", noise(20))),
    *(("sk-ant-api03-", noise(95)), ("sk-proj-", noise(120)), ("sk-", noise(48)), ("sk-", noise(32, HEX))),
    *(("sk_live_", noise(24)), ("xoxb-", f"1234567890-1234567890-{noise(24)}"), ("AKIA", noise(16, UPPER))),
    *(("AIza", noise(35)), ("hf_", noise(34, string.ascii_letters)), ("npm_", noise(36)), ("pypi-", f"Ag{noise(99)}")),
    *(("SG.", f"{noise(22)}.{noise(43)}"), ("dop_v1_", noise(64, HEX)), ("hvs.", noise(90)), ("ya29.", noise(80))),
    *(("123456789:AA", noise(33)), ("eyJ", f"{noise(30)}.eyJ{noise(50)}.{noise(43)}")),
    *(("key-", noise(32, HEX)), ("sk_", noise(48, HEX)), ("re_", f"{noise(8)}_{noise(24)}"), ("vcp_", noise(56))),
    *((f"pat{noise(14)}.", noise(64, HEX)), ("sl.", noise(140)), ("sk.eyJ", f"{noise(60)}.{noise(22)}")),
    ("https://hooks.slack.com/services/", f"T0{noise(8, UPPER)}/B0{noise(8, UPPER)}/{noise(24)}"),
]


def plain_and_masked(template):
    """Return the text as it is given, and as it should come out. Its secrets stand between « and »."""
    parts = template.replace("»", "«").split("«")
    return "".join(parts), "".join(MASK if at % 2 else part for at, part in enumerate(parts))


def lines_of(block):
    return [line.replace("RANDOM", noise(32)) for line in textwrap.dedent(block).strip().split("\n")]


@pytest.mark.parametrize(("prefix", "secret"), TOKENS, ids=[prefix for prefix, _ in TOKENS])
def test_a_vendors_token_is_masked_wherever_it_stands(prefix, secret):
    for around in ("{}", 'f("{}")', "Use {}.", r'"a\n{}\n"', "\x1b[32m{}\x1b[0m", "a%3D{}&b", "用{}来测试"):
        assert mask_secrets(around.format(prefix + secret)) == around.format(prefix + MASK)


KEY_LAYOUTS = {
    "file": lambda key: key,
    "windows": lambda key: key.replace("\n", "\r\n"),
    "json": lambda key: json.dumps({"pem": key}),
    "json twice": lambda key: json.dumps(json.dumps([key])),
    "yaml": lambda key: "tls: |\n" + textwrap.indent(key, "    "),
    "diff": lambda key: textwrap.indent(key, "+"),
    "removed": lambda key: textwrap.indent(key, "-"),
    "numbered": lambda key: "".join(f"{at:>4}\t{line}\n" for at, line in enumerate(key.splitlines())),
    "searched": lambda key: "".join(f"keys/a.txt:{at}:{line}\n" for at, line in enumerate(key.splitlines())),
    "joined strings": lambda key: " +\n".join(f'    "{line}\\n"' for line in key.splitlines()),
    "one line": lambda key: key.replace("\n", " "),
    "no end": lambda key: key.partition("-----END")[0],
    "no beginning": lambda key: key.partition("\n")[2],
    "with a gap": lambda key: key.replace(KEY_LINES[1], "[1 line left out]"),
    "encrypted": lambda key: key.replace("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n", 1),
}


@pytest.mark.parametrize("layout", KEY_LAYOUTS.values(), ids=KEY_LAYOUTS)
def test_a_private_key_loses_its_body_and_nothing_else(layout):
    expected = text = f"before\n{layout(private_key())}\nsome words after it\n"
    for line in KEY_LINES:
        expected = expected.replace(line, MASK)
    assert mask_secrets(text) == expected


def test_a_key_that_is_cut_in_mid_line_is_masked():
    text = private_key()[:150] + "…"
    assert KEY_LINES[1][:10] not in mask_secrets(text)


IN_ANY_TEXT = lines_of(r"""
    url = "postgres://shop:«hunter2»@db:5432/shop"
    redis://:«p@ss!w0rd»@cache/0
    https://«RANDOM»@git.example.com/a.git
    headers = {"Authorization": "Bearer «RANDOM»"}
    Authorization: Basic «c2hvcDpodW50ZXIy»
    aws_secret_access_key = «RANDOM/a+Bc9x»
    const apiKey: string = '«RANDOM»';
    SECRET_KEY = "«django-insecure-x7#k2(q9$m4!z8@w1%c5^v3&b6*n0-p2_r4=t7»"
    export DB_PASSWORD=«hunter2»
    MAIL_PASSWORD=«a&b;c,d)e»
    DB_PASS=«super_secret» ./run
    "Env": ["SMTP_PASS=«swordfish»", "PORT=25"]
    MAPS_KEY=«RANDOM»
    https://example.com/a?access_token=«RANDOM»&page=2
    AccountName=shop;AccountKey=«RANDOM==»;Suffix=a
    dsn := "shop:«hunter2»@tcp(db:3306)/shop"
    jdbc:oracle:thin:scott/«hunter2»@db:1521/shop
    https://files.example.com/a?sv=1&sig=«RANDOM%3D»&se=2
    os.environ.setdefault("API_KEY", "«RANDOM»")
""")
IN_OUTPUT = lines_of(r"""
    password: «swordfish»
      POSTGRES_PASSWORD: «MADE_UP»
    {"user": "bob", "password": "«swordfish»"}
    "{\"client_secret\": \"«hunter2»\"}"
    spring.datasource.password=«swordfish»
    password = «hunter2»
    "Args": ["--api-key", "«swordfish»", "--port", "80"]
    <password>«swordfish»</password>
    {"name": "DB_PASSWORD", "value": "«swordfish»"}
    Server=db;User Id=sa;Password=«Sw0rd!fish»;
    > Cookie: theme=dark; sessionid=«abc123def»
    > X-Api-Key: «abc123def»
    + mysql -u root -p«hunter2» shop
    root 12 0.0 server --password «hunter2» --port 80
    define('DB_PASSWORD', '«hunter2»');
    DB_PASSWORD    «hunter2»
    | password | «hunter2» |
    token          «RANDOM»
    A temporary password is «x7!kQ2pz»
""")
TYPED = lines_of(r"""
    mysqldump -h db -P 3306 -uroot -p'«two words»' shop
    mysql -uroot -p«secret» shop
    sshpass -p «swordfish» ssh -p 22 build
    curl -sSu bob:«swordfish» localhost
    curl --user 'bob:«swordfish»' localhost
    curl -H "Authorization: token «swordfish»" -H 'PRIVATE-TOKEN: «swordfish»' localhost
    curl -d 'user=bob&password=«swordfish»' 'localhost/?token=«swordfish»'
    deploy --password «swordfish» --token=«abc» --api-key "«abcd»"
    PGPASSWORD=«postgres» psql
    MAPS_KEY=«swordfish» DBPASS=«swordfish» GH_PAT=«swordfish» PASSWORD_ADMIN=«swordfish» SORT_KEY=surname ./run
    curl -b 'sid=«swordfish»' -H 'Authorization: «swordfish»' -d '{"token": "«swordfish»"}' localhost
    sudo -S make <<< «swordfish»
    DB_PASS='«two words»' ./run
    $env:API_TOKEN = "«swordfish»"
    docker login -u bob -p «swordfish» registry
    echo «swordfish» | docker login -u bob --password-stdin
    echo '«swordfish»' | sudo -S make install
    redis-cli -h cache -a «swordfish» ping
    mongosh -u bob -p «swordfish»
    sqlcmd -U sa -P «swordfish»
    ldapsearch -D cn=admin -w «swordfish»
    unzip -P «swordfish» a.zip
    7z x -p«swordfish» a.7z
    openssl pkcs12 -passin pass:«swordfish»
    keytool -list -storepass «changeit»
    htpasswd -bc users bob «swordfish»
    smbclient //nas/a -U bob%«swordfish»
    java -Ddb.password=«swordfish» -jar a.jar
    kubectl create secret generic db --from-literal=password=«swordfish»
    aws configure set aws_secret_access_key «swordfish»
    npm config set //registry.example.com/:_authToken «swordfish»
    gh secret set DEPLOY --body «swordfish»
    psql -c "ALTER USER bob PASSWORD '«swordfish»'"
    CREATE USER bob IDENTIFIED BY '«swordfish»';
    kubectl create secret generic db --from-literal=a=«swordfish» --from-literal b=«swordfish»
    echo «swordfish» | docker secret create db -
    echo «swordfish» | gpg --batch --passphrase-fd 0 -d a.gpg
    kinit bob <<< «swordfish»
    skopeo copy --src-creds bob:«swordfish» a b
    etcdctl --user root:«swordfish» get a
    lftp -u bob,«swordfish» files
    mysqladmin -u root password «swordfish»
    rabbitmqctl add_user bob «swordfish»
    mc alias set local http://localhost:9000 bob «swordfish»
    net user bob «swordfish» /add
    plink -pw «swordfish» build
    security unlock-keychain -p «swordfish» build.keychain
    cargo login «swordfish»
    ./run 'Server=db;Uid=bob;Pwd=«swordfish»' pw=«hunter2»
    expdp scott/«swordfish»@db
    The password is «hunter2». Never print it.
    The password for the staging db is «swordfish», and the user is bob.
    Log in as bob with password «Sw0rd!fish» and check the cart.
    user: bob, password: «hunter2» (staging only)
    My API key is «abc123def456»
    Use the staging key «RANDOM» for the tests.
    Run `deploy --password «swordfish»` first.
    数据库密码是«hunter2»，不要提交。
""")
CODE = lines_of(r"""
    def login(user: str, password: str, token: Token | None = None, secret: Uint8Array):
    password: SecretStr
    token = _XRegExp$exec2[0];
    token = _XRegExp$exec2
    const token = _ctx$getState2.token
    let token: Erc20TokenV2<U256>;
    self.password = passwd2
    password = this.$refs.pw1.$el.value
    secret = k8s::v1::Secret::new_v2
    token = r"[a-zA-Z_][a-zA-Z0-9_]*"
    password = "^(?=.*[a-z])(?=.*[A-Z])(?=.*[0-9]).{8,}$"
    IPV4_PAT = r"(?:[0-9]{1,3}\.){3}[0-9]{1,3}"
    fmt.Sprintf("%s:%s@tcp(%s)/%s", user, password, host, name)
    fields = ("password", "address2"); rename("token", "column1")
    "next-auth": "latest"
    PASS    test_login2
    db-secret   Opaque   2   5d
    | password | varchar(255) |
    SECRET_KEY=base.INSECURE_PREFIX + suffix
    parser.add_argument("--token", "-t", help="The token")
    private_key: "_RSAPrivateKey",
        SECRET_KEY=load_key(),
    password = form.password
    token = tokens[0]
    token: uint32
    self.secret = load_secret(name)
    connect(user=user, password=password, token=args.token)
    app.config.update(SECRET_KEY=key, API_TOKEN=token)
    password: DB_PASSWORD,
    if token == "identifier":
    PASSWORD_FIELD = "password"
    "password": "Password must have 8 characters",
    "registry-auth-token": "^5.0.2",
    API_KEY=your-api-key-here
    API_KEY=<key> TOKEN=$TOKEN SECRET=${SECRET:-} PASSWORD="$(cat file)" DB_PASS= AUTH=true
    token: ${{ secrets.GITHUB_TOKEN }}
    id-token: write
    PWD=/srv/shop OLDPWD=/srv MAX_TOKENS=4096 PASSWORD_FILE=/run/db
    --- PASS: TestLogin2 (0.01s)
    "postgres://{user}:{password}@db" "ssh://git@example.com:22/a" "http://localhost:3000/@me"
    headers["Authorization"] = f"Bearer {token}"
    Authorization: Bearer YOUR_TOKEN
    commit 3f786850e387550fdab836ed7e6dc881de23001b 550e8400-e29b-41d4-a716-446655440000
    cache_key = "3f786850e387550fdab836ed7e6dc881de23001b"; nextPageToken = "RANDOM"
    "integrity": "sha512-RANDOMRANDOM=="
    class="sk-fading-circle-with-a-long-name" task-RANDOM hf_hub_download_with_a_very_long_name_here
    ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
    if line.startswith("-----BEGIN RSA PRIVATE KEY-----") or line == "-----END RSA PRIVATE KEY-----":
      --password string   the password to use
""")
PROSE = lines_of(r"""
    Stay under the token limit, and keep the secret sauce.
    The password is wrong, so the token is expired and the key is user_id.
    The password is stored in plain text. The password is hashed with bcrypt.
    The password is required. Make sure the password is at least 12 characters.
    The API key is OPENAI_API_KEY, and the token is in the vault.
    Add a --password flag, and make --token optional.
    Implement --token parsing
    Never log the password: it leaks.
    Rename password to passphrase, and use password hashing (argon2id).
    The key is sha256 of the path. The cache key is build-2024-v2.
    Authorization: check it in the middleware.
    Make the tests pass: run them twice.
    mysql -u root -p shop
    mkdir -p build && docker run -p 8080:80 -u 1000:1000 mongo && ssh -p 2222 build
    The password is bcrypt, the secret is AES-256-GCM encrypted, and the token is RS256-signed. Set AUTH=oauth2.
    docker run --name mysql -p3306:3306 db
    kubectl create configmap app --from-literal=colour=yellow
    Run cargo login first, and then net user to list them.
    Each row is identified by name.
    After the login page, start mongo and run mkdir -p build/out
    find mysql -path old -print
    Set PASSWORD_MIN_LENGTH=12, and check the password's length.
    密码是必填的，令牌过期后重试。
""")


@pytest.mark.parametrize(
    ("template", "maskers"),
    [(line, MASKERS[at:]) for at, lines in enumerate((IN_ANY_TEXT, IN_OUTPUT, TYPED)) for line in lines],
)
def test_only_the_secret_is_masked(template, maskers):
    text, expected = plain_and_masked(template)
    assert [mask(text) for mask in maskers] == [expected] * len(maskers)


@pytest.mark.parametrize("text", [*CODE, *PROSE])
def test_code_placeholders_and_prose_stay_as_they_are(text):
    assert [mask(text) for mask in MASKERS] == [text] * 3


@pytest.mark.parametrize(
    "line", ["        API_TOKEN=issued", "SECRET_KEY=base.FALLBACK", "secret = aB3xY7zQ1mN5pR9tK2;"]
)
def test_a_name_in_source_code_is_never_masked(line):
    assert mask_secrets(line) == line


def test_a_command_may_go_on_over_several_lines():
    text, expected = plain_and_masked(
        "curl -X POST \\\n  -H 'Accept: a' \\\n  -u bob:«swordfish» \\\n  localhost\nid -u 1:2"
    )
    assert mask_typed(text) == expected


def test_the_name_of_a_stored_secret_stays_in_settings():
    assert mask_file("values.yaml", "existingSecret: pg-auth-v2") == "existingSecret: pg-auth-v2"


def test_a_value_may_stand_below_its_name():
    text, expected = plain_and_masked(f"password: |\n  «{noise(32)}»\ntoken: >-\n  Ask the owner\n")
    assert mask_output(text) == expected


def test_a_setting_is_masked_in_a_file_of_settings_and_not_in_code():
    assert mask_file("app.yml", "password: swordfish") == f"password: {MASK}"
    assert mask_file("app.ts", "password: swordfish") == "password: swordfish"


SAMPLES = [*(plain_and_masked(line)[0] for line in (*IN_ANY_TEXT, *IN_OUTPUT, *TYPED)), *CODE, TOKEN, private_key()]
TEXTS = st.lists(st.tuples(st.sampled_from(SAMPLES), st.sampled_from(["\n", "\r\n", " ", "\nİé\n"])), max_size=6).map(
    lambda pairs: "".join(map("".join, pairs))
)


@settings(max_examples=examples(400))
@given(TEXTS, st.sampled_from(MASKERS))
def test_masking_keeps_lines_and_json_and_a_second_pass_changes_nothing(text, mask):
    result = mask(text)
    assert result.count("\n") == text.count("\n")
    assert mask(result) == result
    assert json.loads(mask(json.dumps({"text": text}))).keys() == {"text"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_stream_is_masked_as_the_whole_is_wherever_it_is_cut(encoding, monkeypatch):
    monkeypatch.setattr(streams, "_BATCH", 3_000)
    monkeypatch.setattr(streams, "_REACH", 1_000)
    generator = random.Random(1)
    text = "\né\n".join(generator.choices([*SAMPLES, *[private_key()] * 10], k=1_500))
    file = io.BytesIO(text.encode(encoding))
    blocks = iter(lambda: file.read(generator.randrange(1, 2_000)), b"")
    assert b"".join(mask_blocks(blocks)) == mask_output(text).encode(encoding)


@pytest.mark.parametrize("start", [b"", b"\xff\xfe"])
def test_bytes_that_are_not_text_pass_unchanged(start):
    data = start + random.Random(1).randbytes(50_001)
    assert b"".join(mask_blocks([data])) == data


def test_an_image_is_not_taken_for_tokens():
    text = base64.b64encode(random.Random(1).randbytes(3_000_000)).decode() + "+AIza" + noise(35) + "/" + noise(300)
    assert mask_output(text) == text
