//! The program that a path or a package's name stands for.

/// Packages whose program has another name.
const PACKAGES: &[(&str, &str)] = &[
    ("@angular/cli", "ng"),
    ("@aws-amplify/cli", "amplify"),
    ("@changesets/cli", "changeset"),
    ("@dotenvx/dotenvx", "dotenvx"),
    ("@google/clasp", "clasp"),
    ("@mikro-orm/cli", "mikro-orm"),
    ("@nestjs/cli", "nest"),
    ("@railway/cli", "railway"),
    ("@sentry/cli", "sentry-cli"),
    ("@shopify/cli", "shopify"),
    ("aws-cdk", "cdk"),
    ("aws-sam-cli", "sam"),
    ("awscli", "aws"),
    ("awsebcli", "eb"),
    ("azure-cli", "az"),
    ("cdktf-cli", "cdktf"),
    ("dotenv-cli", "dotenv"),
    ("eas-cli", "eas"),
    ("firebase-tools", "firebase"),
    ("heroku-cli", "heroku"),
    ("netlify-cli", "netlify"),
    ("npm-run-all2", "npm-run-all"),
];

/// `/usr/bin/git` is `git`, `vercel@latest` is `vercel`, and `firebase-tools` is `firebase`.
pub fn program_name(word: &str) -> &str {
    let mut package = match word.rsplit_once("==") {
        Some((name, version)) if !version.contains('/') => name,
        _ => word,
    };
    if let Some((name, version)) = package.rsplit_once('@')
        && !name.is_empty()
        && !version.contains('/')
    {
        package = without_major_version(name);
    }
    match PACKAGES.iter().find(|(name, _)| *name == package) {
        Some((_, program)) => program,
        None => package.rsplit('/').next().unwrap_or(package),
    }
}

/// A Go module's path may end in `/v2`.
fn without_major_version(path: &str) -> &str {
    match path.rsplit_once("/v") {
        Some((module, number)) if number.parse::<u32>().is_ok() => module,
        _ => path,
    }
}
