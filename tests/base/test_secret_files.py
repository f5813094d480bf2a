import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxls.base.secrets import file_names, is_secret, secret_named_in, secret_quoted_in
from tests.support.quick import examples

SECRET_FILES = """
    .env .env.local .env_staging .env-ci prod.env app.env.production .envrc .dev.vars.staging .env.bak .env~
    certs/server.key certs/server.pem.old AuthKey_1.p8 id_ed25519 keys/id_ecdsa.orig deploy_rsa ssh_host_rsa_key
    terraform.tfvars ci.tfvars.json terraform.tfstate.backup secrets/smtp secrets/prod/mail.txt .secrets/token.json
    charts/redis-secret.yml app.secrets.toml secrets.prod.yaml aws_credentials.csv creds.json credentials.yml.enc
    api_keys.json db_password gcp-service-account.json shop-firebase-adminsdk-x1.json client_secret_12.json
    token.json github_token.txt auth.json passwords.txt kubeconfig-prod.yaml .my.cnf .pgpass .s3cfg .vault-token
    office.ovpn wp-config.php local.settings.json android/key.properties .bash_history .config/gh/hosts.yml
    .flaskenv secrets-eu.yaml secret_config.yaml dbSecret.yaml googleCredentials.json appsecrets.json secret/db.txt
    secrets/stripe.dat db.password slack.token github_token api_key stripe-key.txt db_pass.txt password.yml secrets.sh
    server.key.1 server.pem.2024-01-05 id_rsa.old2 id_rsa.txt deploy.key.enc private.asc rootkey.csv passwords.xlsx
    group_vars/all/vault.yml .vscode/sftp.json .pg_service.conf .Renviron wg0.conf recovery-codes.txt
""".split()
SECRET_FILES += ["credentials (1).json", "secrets copy.yaml", ".env copy", "id_rsa - Copy"]
OTHER_FILES = """
    .env.example .env.local.sample .env.dist secrets.example.yaml id_rsa.pub env.py src/env.ts .env.d.ts
    secrets.py secrets/__init__.py secrets/aws/client.go secrets/README.md secrets/package.json secrets/Makefile
    credentials.rs auth/credentials/provider.java kubeconfig.go kubeconfig_test.go password.js reset_password.html
    app/reset-password bin/rotate-secret tokens.json tokenizer.json key.go locales/de/auth.json docs/secrets.md
    .github/workflows/scan-secrets.yml config/locales/passwords.yml secretary.txt
    secrets-manager.yaml secret_santa.py change-password.json keys.json monkey.txt bin/refresh-token Lexer.tokens
    pkg/secret/store.go deploy/vault.yml bypass.txt
""".split()


def test_files_are_known_by_their_names():
    assert [path for path in SECRET_FILES if not is_secret(path)] == []
    assert [path for path in OTHER_FILES if is_secret(path)] == []


@settings(max_examples=examples(500))
@given(st.from_regex(file_names._SECRET.sub.__self__, alphabet=st.characters(codec="ascii")))
def test_every_secret_path_has_one_of_the_keywords(path):
    assert file_names.has_path_keyword(path)


@pytest.mark.parametrize(
    "command",
    [
        *("env", "cd web && env", "cd web; printenv | sort", "(env)", "make\nenv", "sudo env", "/usr/bin/env -0"),
        *("A=1 env", "env A=1", "bash -lc 'env | sort'", "docker exec web env", "docker compose run --rm web printenv"),
        *("kubectl exec web -- env", "ssh build 'printenv'", "uv run env", "set", "set | less", "export", "declare -x"),
        *("env 2>&1", "printenv API_TOKEN", "Get-ChildItem Env:", "cat /proc/1/environ", "echo $(env)"),
        *("python -c 'import os; print(os.environ)'", "kubectl -n shop get secret db -o yaml", "sops -d prod.yaml"),
        *("jq '.key' credentials.json", "jq . token.json", "cat tls.key", "cat ./.env_prod", "sed -n 1,5p .env"),
        *("cat secrets/db_password", "grep -A 2 KEY .env", "awk '{print $1}' .env", "cat id_rsa", "cat ~/.ssh/config"),
        *("{ env; }", "timeout 5 env", "env >&2", "env # all", "node -p process.env", "gh auth token"),
        *("""python -c 'print(open("tls.key").read())'""", "python - <<END\nprint(open('.env').read())\nEND"),
        *("python -c 'print(input())' < tls.key", 'python -c "print($(cat tls.key))"'),
    ],
)
def test_a_command_that_shows_secrets_is_recognised(command):
    assert secret_named_in(command)


@pytest.mark.parametrize(
    "command",
    [
        *("env A=1 pytest", "env -i make", "set -e; make", "export A=1 && make", "python -m venv env", "ls env"),
        *("conda env list", "go env", "cd env && make", "grep -rn env src", "rg 'set' src", "docker run --env A=1 web"),
        *("jq '.key' a.json", "jq -r .fields.key a.json", "cat a.json | jq '.[] | {k: .key}'", "yq '.spec.env' a.yml"),
        *("jq --arg k 1 '.items[].secret' a.json", "gh api repos --jq '.license.key'", "gh api repos -q .license.key"),
        *("kubectl get pods -o jsonpath='{.items[*].spec.env}'", "docker inspect -f '{{json .Config.Env}}' web"),
        *(
            "python -c 'print([row.key for row in rows])'",
            "node -e 'console.log(rows[0].key)'",
            "pytest -k db_password",
        ),
        *("git commit -m 'Ignore .env'", "docker run --env-file .env web", "ssh -i ~/.ssh/id_rsa build make"),
        *("kubectl get secrets", "cat secrets.py", "git log -S client_secret"),
        *("python -c 'print(issue.key)'", 'psql shop -c "select issues.key from issues"', "git config github.token"),
        *("python - <<'END'\nfor issue in issues:\n    print(issue.fields.key)\nEND", "node -p process.env.PATH"),
    ],
)
def test_a_word_that_only_looks_like_a_secret_file_is_ignored(command):
    assert secret_named_in(command) is None


def test_a_search_shows_a_secret_file_and_a_setting_does_not():
    assert secret_quoted_in("k8s/mail-secret.yaml:4:  smtp: abc") == "k8s/mail-secret.yaml"
    assert secret_quoted_in(".items[0].key: name: a\ndb_password: length: 3") is None
