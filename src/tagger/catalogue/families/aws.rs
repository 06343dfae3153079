//! Amazon's command line, where the verb always follows the service.

use super::*;
use crate::tagger::catalogue::Choices;

#[rustfmt::skip]
const READING: Choices = &[
    "describe*", "list*", "get*", "batch-get-*", "batch-describe-*", "admin-get-*", "admin-list-*", "head-*", "lookup-*",
    "search*", "filter-*", "select-*", "validate-*", "estimate-*", "simulate-*", "check-*", "download-*", "decode-*",
    "query", "scan", "tail", "start-live-tail", "start-query", "wait", "help", "login", "logout", "update-kubeconfig",
];

#[rustfmt::skip]
const DESTROYING: Choices = &[
    "delete*", "*-delete-*", "terminate-*", "deregister-*", "purge-*", "remove-*", "release-*", "schedule-key-deletion",
    "close-account",
];

#[rustfmt::skip]
const PAID: Choices = &[
    "run-instances", "run-task", "request-spot-*", "purchase-*", "allocate-*", "register-domain", "restore-db-*",
    "create-*instance", "create-instances", "create-*replica", "create-*cluster", "create-volume", "create-nat-gateway",
    "create-load-balancer", "create-table", "create-bucket", "create-*-job", "create-endpoint", "create-nodegroup",
    "create-stack", "create-distribution", "create-replication-group", "create-file-system", "create-domain",
    "create-fleet", "create-auto-scaling-group", "create-capacity-reservation", "create-provisioned-*",
];

#[rustfmt::skip]
const DEPLOYING: Choices = &[
    "deploy", "update-function-code", "update-service", "create-deployment", "start-deployment", "update-stack",
    "execute-change-set", "create-function", "publish-version", "publish-layer-version", "update-environment",
];

#[rustfmt::skip]
const SHOWING_SECRETS: Choices = &[
    "get-secret-value", "batch-get-secret-value", "get-login-password", "get-login", "get-token", "get-*-token",
    "get-*credentials", "get-password-data", "export-credentials", "create-access-key", "decrypt", "assume-role*",
];

pub const PROGRAMS: &[Program] = &[program(&["aws"])
    .subcommand_levels(2)
    .value_options(&[
        "--region",
        "--profile",
        "--output",
        "--query",
        "--endpoint-url",
        "--color",
        "--ca-bundle",
        "--cli-read-timeout",
        "--cli-connect-timeout",
        "--cli-binary-format",
        "--exclude",
        "--include",
        "--acl",
        "--secret-id",
        "--name",
        "--key",
        "--storage-class",
        "--content-type",
        "--cache-control",
        "--sse",
        "--sql",
    ])
    .rules(&[
        when(
            &[
                Word(ANY),
                Word(ANY),
                Word(&["help"]),
                NoMoreWords,
                NoFlag(&["--*"]),
            ],
            &[Harmless],
        ),
        // An emulator on this machine is reached by its address, and nothing is sent to it.
        always(&[
            Host(ValueOf(&["--endpoint-url"])),
            Plain(ValueOf(&["--secret-id", "--name", "--query"])),
        ]),
        when(
            &[
                OtherWord(&["s3", "configure", "history", "help"]),
                OtherWord(READING),
            ],
            &[Sends],
        ),
        when(&[Word(ANY), Word(DESTROYING)], &[Destroys]),
        when(&[Word(ANY), Word(PAID)], &[Spends]),
        when(&[Word(ANY), Word(DEPLOYING)], &[Publishes]),
        when(&[Word(ANY), Word(SHOWING_SECRETS)], &[ReadsSecret]),
        when(
            &[Word(&["s3"]), Word(&["cp", "mv", "sync"])],
            &[Transfers, Plain(ValueOf(&["--exclude"]))],
        ),
        when(&[Word(&["s3"]), Word(&["mv"]), Word(&["*://*"])], &[Sends]),
        when(&[Word(&["s3"]), Word(&["rm", "rb"])], &[Sends, Destroys]),
        when(
            &[Word(&["s3"]), Word(&["sync"]), Flag(&["--delete"])],
            &[Destroys],
        ),
        when(&[Word(&["s3"]), Word(&["mb"])], &[Sends, Spends]),
        when(&[Word(&["s3"]), Word(&["website"])], &[Sends, Publishes]),
        when(
            &[Word(&["s3", "s3api"]), FlagIs(&["--acl"], &["public*"])],
            &[Publishes],
        ),
        when(
            &[Word(&["rds-data", "redshift-data"])],
            &[Sql(ValueOf(&["--sql"]))],
        ),
        when(
            &[
                Word(&["ses", "sesv2", "sns", "pinpoint*"]),
                Word(&["send-*", "publish*"]),
            ],
            &[ContactsPeople],
        ),
        when(
            &[
                Word(&["ssm"]),
                Word(&["get-parameter*"]),
                Flag(&["--with-decryption"]),
            ],
            &[ReadsSecret],
        ),
        when(
            &[
                Word(&["configure"]),
                Word(&["get"]),
                Word(&["*secret*", "*key*", "*token*"]),
            ],
            &[ReadsSecret],
        ),
    ])
    .examples(&[
        ("aws ec2 describe-instances", ""),
        ("aws --profile prod logs tail /app --follow", ""),
        ("aws sso login", ""),
        ("aws ec2 terminate-instances help", ""),
        ("aws configure set region eu-west-1", ""),
        ("aws ec2 run-instances --dry-run", ""),
        ("aws s3 cp s3://b/k data/", ""),
        (
            "aws --endpoint-url http://localhost:4566 sqs create-queue --queue-name q",
            "",
        ),
        ("aws ec2 stop-instances --instance-ids i-1", "send"),
        ("aws iam attach-user-policy --user-name list", "send"),
        ("aws s3 sync out s3://b --delete", "send delete"),
        (
            "aws rds delete-db-instance --db-instance-identifier a",
            "send delete",
        ),
        ("aws ec2 run-instances", "spend send unsure"),
        (
            "aws lambda update-function-code --function-name f",
            "send publish",
        ),
        ("aws ses send-email --to a", "send contact_people"),
        (
            "aws secretsmanager get-secret-value --secret-id db",
            "access_private_data",
        ),
    ])];
