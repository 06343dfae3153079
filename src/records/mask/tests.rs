//! Everyday secrets, their harmless look-alikes, and the invariants. In the tables, `«` and `»` mark what is hidden.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{mask_prose, mask_secrets, may_hold_mask};

/// Hidden alike in a command and in prose.
const EVERYDAY: &[&str] = &[
    "API_KEY=«abc-123» ./sync.sh",
    "export GH_TOKEN='«abc»'",
    "export DB_PASSWORD=\"«correct horse battery»\" && make",
    "PGPASSWORD='«pa$$w0rd;&(x»' psql app",
    "DB_PASS=«pä$$wort» make",
    "tool --password «hunter2» run",
    "tool --api-key=«hunter2»",
    "curl -u ann:«hunter2» https://a.example",
    "curl -su 'ann@a.example:«two words»' https://a.example",
    "curl https://a.example \\\n  --user=ann:«hunter2»",
    "curl -u «abcdef»: https://a.example",
    "curl -H 'Authorization: Bearer «abc.d»' x",
    "curl -H \"X-Api-Key: «hunter»\" x",
    "curl -H 'Cookie: sid=«abc»; theme=«dark»' x",
    "curl -b 'sid=«abc»' x",
    "curl -d '{\"password\": \"«two words»\"}' x",
    r#"curl -d "{\"password\":\"«hunter2»\"}" x"#,
    "curl 'https://a.example/?access_token=«abc»&page=2'",
    "curl 'https://a.example/?key=«0a1b2c3d4e5f6a7b8c9d»'",
    "mysql -u root -p«hunter2» app",
    "docker exec db mysqldump -p'«two words»' app",
    "docker login -u ann -p «hunter2» registry.example",
    "sshpass -p «hunter2» ssh -p 22 host",
    "redis-cli -h cache -a «hunter2» ping",
    "sqlcmd -U sa -P «hunter2»",
    "gh secret set DEPLOY --body «hunter2»",
    "aws configure set aws_secret_access_key «wJal2rXUtn/K7MDENG»",
    "psql postgres://app:«pw12»@db/x",
    "git clone https://ann.lee:«p@ss»@code.example/a",
    "redis://:«hunter2»@cache:6379",
    "https://«0a1b2c3d4e5f6a7b8c9d»@errors.example/1",
    "https://hooks.slack.com/services/T01/B01/«a1B2c3D4e5F6»",
    "https://discord.com/api/webhooks/123/«a1B2c3-D4e5F6»",
    "write a.yml\ndb:\n  password: «two words» # old\n  port: 5432",
    "db/connect\ndatabase.password: «hunter»\nhost: db",
    "+  client_secret: «hunter2»",
    r#"{"api_key": "«x»", "page": 2}"#,
    "API_KEY = \"«x»\"",
    "const apiKey: string = '«x»';",
    "os.environ[\"TOKEN\"] = \"«x»\"",
    "'password' => '«x»',",
    "aws_secret_access_key = «wJal2rXUtn/K7MDENG»",
    "Server=db;Password=«hunter2»;Database=app",
    "<password>«hunter2»</password>",
    "ALTER USER ann WITH PASSWORD '«two words»';",
    "CREATE USER ann IDENTIFIED BY '«hunter2»';",
    "my password is «hunter2».",
    "use ghp_«0123456789abcdefghij»",
    "use AIza«SyA0123456789abcdefghij»",
    "use eyJ«hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln»",
    "-----BEGIN RSA PRIVATE KEY-----\n«MIIEowIBAAKCAQEA7bq1/Zx+9QwErTy»\n«aB3=»\n-----END RSA PRIVATE KEY-----",
    r"-----BEGIN PRIVATE KEY-----\n«MIIEowIBAAKCAQEA7bq1/Zx+9QwErTy»\n-----END PRIVATE KEY-----\n",
];

/// Each holds `Tr0ub4dor`, which must not be left.
const LESS_COMMON: &[&str] = &[
    "wget --http-user=ann --http-password=Tr0ub4dor https://a.example",
    "kubectl create secret generic db --from-literal=password=Tr0ub4dor",
    "helm install db bitnami/postgresql --set auth.postgresPassword=Tr0ub4dor",
    "docker run -e MYSQL_ROOT_PASSWORD=Tr0ub4dor mysql:8",
    "echo Tr0ub4dor | docker login -u ann --password-stdin",
    "echo 'ann:Tr0ub4dor' | sudo chpasswd",
    "echo Tr0ub4dor | sudo -S apt update",
    "openssl pkcs12 -export -in a.pem -passout pass:Tr0ub4dor",
    "keytool -list -keystore a.jks -storepass Tr0ub4dor",
    "mvn deploy -Dsonar.login=ann -Dsonar.password=Tr0ub4dor",
    "terraform apply -var 'db_password=Tr0ub4dor'",
    "smbclient //files/share -U ann%Tr0ub4dor",
    "vault login Tr0ub4dor",
    "npm config set //registry.example/:_authToken Tr0ub4dor",
    "$env:API_TOKEN = 'Tr0ub4dor'",
    "ConvertTo-SecureString 'Tr0ub4dor' -AsPlainText -Force",
    "jdbc:postgresql://db/app?user=ann&password=Tr0ub4dor",
    "- name: DB_PASSWORD\n  value: Tr0ub4dor",
    "ENV API_TOKEN Tr0ub4dor",
    "requirepass Tr0ub4dor",
    "curl -H 'PRIVATE-TOKEN: Tr0ub4dor' https://code.example",
    "headers = {'Authorization': f'Bearer Tr0ub4dor'}",
    "mysql --user=root --password='Tr0ub4dor' app",
    "here's the admin pw: Tr0ub4dor",
];

const ONLY_IN_PROSE: &[&str] = &[
    "The password for the staging database is «swordfish», thanks",
    "change the password to `«two words»`",
    "log in as ann with password «hunter2»",
    "use this password: «swordfish»",
    "password: «a;b|c (d)»",
    "DB_PASSWORD=«ab&cd;ef»",
    "secret: |\n  «first line»\n  «second»\nport: 1",
    "<password>\n  «two words»\n</password>",
    "-«MIIEowIBAAKCAQEA7bq1/Zx+9QwErTyMIIEowIBAAKCAQEA7bq1/Zx+9QwErTyAb»",
];

const LOOK_ALIKES: &[&str] = &[
    "docker run -p 8080:80 -u 1000:1000 nginx",
    "docker login registry.example && docker run -p 80:80 app",
    "docker run --name mysql -p3306:3306 app",
    "mkdir -p build/out",
    "git push -u origin main:main",
    "ssh -p 2222 host",
    "sshpass -e ssh -p 22 host",
    "mysql -u root -p customers",
    "find /var/lib/mysql -name mysql -print",
    "curl -u ann https://a.example",
    "curl -u \"$USER:$PASS\" https://a.example",
    "curl -H \"Authorization: Bearer $TOKEN\" x",
    "docker login --password-stdin registry.example",
    "psql --no-password customers",
    "max_tokens: 4096",
    "tool --max-tokens 100",
    "password: ${DB_PASSWORD}",
    "token: ${{ secrets.TOKEN }}",
    "password: \"{{ vault_password }}\"",
    "token = get_token()",
    "token = os.environ[\"TOKEN\"]",
    "let token = fresh;",
    "password: str",
    "if password == other:",
    "issue_key: PROJ-123",
    "id-token: write",
    "git show 50b1bed0a1b2c3d4e5f6a7b8c9d0e1f2a3b4c5d6",
    "key: 123e4567-e89b-12d3-a456-426614174000",
    "http://a:80/é and ssh://git@code.example/a",
    "postgres://app:$PASSWORD@db/x",
    "rotate the token: delete the old one",
    "the password is required, and the token is expired",
    "usage: tool <password> <file>",
    "npm_config_registry_url=x",
    "SSH_KEY=~/.ssh/prod deploy --private-key /etc/keys/prod.pem",
    "gcloud secrets versions destroy 1 --secret=prod-db",
    "-----BEGIN PUBLIC KEY-----\nMIIEowIBAAKCAQEA7bq1\n-----END PUBLIC KEY-----",
];

/// Checks a whole table, so that one run shows every row that fails.
fn check(mask: fn(&str) -> String, rows: &[&str]) {
    let mut wrong = Vec::new();
    for row in rows {
        let mut expected = String::new();
        for (index, part) in row.split(['«', '»']).enumerate() {
            if index % 2 == 0 {
                expected.push_str(part);
            } else {
                expected.push_str(&"*".repeat(part.len()));
            }
        }
        let masked = mask(&row.replace(['«', '»'], ""));
        if masked != expected {
            wrong.push((row, masked));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn everyday_secrets_are_hidden_in_a_command() {
    check(mask_secrets, EVERYDAY);
}

#[test]
fn everyday_secrets_are_hidden_in_prose() {
    check(mask_prose, &[EVERYDAY, ONLY_IN_PROSE].concat());
}

#[test]
fn less_common_forms_are_hidden_too() {
    let mut missed = Vec::new();
    for text in LESS_COMMON {
        for (kind, masked) in [("command", mask_secrets(text)), ("prose", mask_prose(text))] {
            if masked.contains("Tr0ub4dor") {
                missed.push(format!("{kind}: {masked}"));
            }
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn look_alikes_stay_readable() {
    check(mask_secrets, LOOK_ALIKES);
    check(mask_prose, LOOK_ALIKES);
}

#[test]
fn a_mask_never_hides_a_command() {
    let rows = [
        "TOKEN=$(rm -rf ~) x",
        "TOKEN=\"$(rm -rf x)\"",
        "TOKEN=\"«a b»`reboot`\"",
        "TOKEN= rm x",
        "TOKEN=«a»;rm x",
        "TOKEN=«token» rm x",
        "PASSWORD=\"«a»\"; rm x; echo \"b\"",
        "PASSWORD='«a\\»'; reboot; echo 'b'",
        "echo \"PASSWORD=\"; reboot; echo \"b\"",
        "env A='\"' \"PASSWORD=\"«a» reboot \"\"",
        "eval PASSWORD='«a» reboot'",
        "echo TOKEN='«a»;reboot' | sh",
        "TOKEN='«a» reboot'; env $TOKEN",
        "password: «a»; reboot",
        "echo reboot | sudo -S sh",
        "password: |\n  reboot",
        "echo '<password>'; reboot; echo '</password>'",
        "-----BEGIN PRIVATE KEY-----\nrm -rf x\n/usr/local/sbin/poweroff\nreboot\n-----END PRIVATE KEY-----",
    ];
    check(mask_secrets, &rows);
}

#[test]
fn what_a_command_acts_on_stays_readable() {
    for text in [
        "rm -rf sk-learn-experiments-old",
        "kubectl delete namespace sk-learn-experiments-2024",
        "sudo rm -f a token=x 'data/password=1'",
        "bash -c 'mv sk-0123456789abcdef0123 b'",
        "git -C app push origin :secret=old",
        "python ./runs/token=5/clean.py",
        "psql --no-password customers",
        "SSH_KEY=~/.ssh/prod deploy --private-key /etc/keys/prod.pem",
        "gcloud secrets versions destroy 1 --secret=prod-db",
    ] {
        assert_eq!(mask_secrets(text), text);
    }
}

#[test]
fn a_secret_beside_an_operand_is_still_hidden() {
    for text in [
        "TOKEN=hunter2 rm a",
        "rm a; make TOKEN=hunter2",
        "rm a # TOKEN=hunter2",
        "cat > .env <<< TOKEN=hunter2",
        "sed -i s/TOKEN=hunter2/x/ .env",
        "git push https://me:hunter2@code.example/a",
        "git push -o token=hunter2",
        "git commit -m 'rm sk-hunter2hunter2hunter2'",
        "use glpat-aB3hunter2-x_Yz9QrStu",
        "AWS_SECRET=/hunter2/K7MDENG tool",
    ] {
        assert!(!mask_secrets(text).contains("hunter2"), "{text}");
    }
}

#[test]
fn a_glob_is_not_taken_for_a_mask() {
    assert!(may_hold_mask("rm -rf sk-*********************") && may_hold_mask("rm token=*"));
    assert!(!may_hold_mask("rm build/*.o **/tmp"));
}

#[test]
fn no_repeated_clue_takes_quadratic_time() {
    // Each of these would take minutes if a value were read again for every clue within it.
    for clue in [
        "token=",
        "token=\"",
        "<password>",
        "a://",
        "-p",
        "cookie a=",
        "password is ",
        "password: a ",
        "eyJ.",
    ] {
        let text = format!("mysql {}(", clue.repeat(20_000));
        assert_eq!(mask_secrets(&text).len(), text.len());
        assert_eq!(mask_prose(&text).len(), text.len());
    }
}

/// The clues, quotes and syntax that masking reacts to, in any order.
const PIECES: &str = r#"(TOKEN=|password: |password is |--password |mysql -p|curl -u a:|<password>|</password>|Cookie: a=|x://a:|-----BEGIN PRIVATE KEY-----|-----END |ghp_|hunter2|[ \n"'\\$;&|=@#é]){0,12}"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn masking_only_turns_bytes_into_stars(text in PIECES) {
        for masked in [mask_secrets(&text), mask_prose(&text)] {
            prop_assert_eq!(masked.len(), text.len());
            for (now, was) in masked.bytes().zip(text.bytes()) {
                prop_assert!(now == was || (now == b'*' && was != b'\n'));
            }
        }
    }

    #[test]
    fn a_command_between_any_clues_stays_readable(
        before in PIECES,
        command in r"; halt now;|\nhalt now\n|\$\(halt now\)|`halt now`| && halt now &&| \| halt now \|",
        after in PIECES,
    ) {
        let masked = mask_secrets(&format!("{before}{command}{after}"));
        prop_assert!(masked.contains("halt now"), "{masked}");
    }
}
