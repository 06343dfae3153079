//! The calls that matter in inline code, by name. `::` and `->` are written as dots here.

use super::Language;
use crate::base::matches_any;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Removes,
    Writes,
    /// Reads, or writes if a mode says so.
    Opens,
    Runs,
    /// Runs a command of this framework.
    Manages(&'static str),
    Sends,
    /// Sends too, if it is given a body or a method.
    Fetches,
    Mails,
    Queries,
    /// Removes rows, tables or stored objects.
    Wipes,
}

/// The first row that fits counts. A name that starts with a dot is called on the result of another call.
const CALLS: &[(Purpose, &[&str])] = &[
    (
        Purpose::Removes,
        &[
            "*rmtree",
            "os.remove",
            "os.removedirs",
            "*.rmdir",
            "rmdir",
            "unlink",
            "*.unlink",
            "*rmSync",
            "*unlinkSync",
            "*rmdirSync",
            "fs*.rm",
            ".rm",
            "*promises.rm",
            "*.removeSync",
            "*.emptyDirSync",
            "fs*.remove",
            "fs*.emptyDir",
            "rimraf*",
            "FileUtils.rm*",
            "FileUtils.remove*",
            "File.delete",
            "File.rm",
            "File.rm_rf",
            "File.deleteDirectory",
            "Dir.delete",
            "Deno.remove*",
            "*remove_tree",
            "file.remove",
        ],
    ),
    (
        Purpose::Writes,
        &[
            "*writeFile",
            "*writeFileSync",
            "*appendFile",
            "*appendFileSync",
            "*.write_text",
            "*.write_bytes",
            "File.write",
            "file_put_contents",
            "Bun.write",
            "Deno.writeTextFile*",
        ],
    ),
    (
        Purpose::Opens,
        &[
            "open",
            "io.open",
            "fopen",
            "*readFile",
            "*readFileSync",
            "*.read_text",
            "*.read_bytes",
            "File.read*",
            "File.open",
            "file_get_contents",
            "*dotenv_values",
            "*load_dotenv",
            "Bun.file",
            "Deno.readTextFile*",
        ],
    ),
    (
        Purpose::Runs,
        &[
            "os.system",
            "system",
            "os.popen",
            "subprocess.*",
            "Popen",
            "check_output",
            "check_call",
            "*execSync",
            "*execFileSync",
            "*spawnSync",
            "*child_process.exec",
            "*child_process.spawn",
            "cp.exec",
            ".exec",
            ".system",
            "shell_exec",
            "passthru",
            "Kernel.system",
            "IO.popen",
            "Open3.*",
            "System.cmd",
            "System.shell",
            "Bun.spawn",
            "os.execute",
        ],
    ),
    (Purpose::Manages("artisan"), &["*Artisan.call"]),
    (Purpose::Manages("manage.py"), &["*call_command"]),
    (
        Purpose::Sends,
        &[
            "requests.post",
            "requests.put",
            "requests.patch",
            "requests.delete",
            "httpx.post",
            "httpx.put",
            "httpx.patch",
            "httpx.delete",
            "axios.post",
            "axios.put",
            "axios.patch",
            "axios.delete",
            "session.post",
            "*HTTP.post*",
            "Http.post",
            "Http.put",
            "Http.patch",
            "Http.delete",
            "HTTParty.post",
            "HTTParty.put",
            "HTTParty.delete",
            "Faraday.post",
            "Faraday.put",
            "Faraday.delete",
            "Req.post",
            "Req.put",
            "Req.delete",
            "*.upload_file",
            "*.put_object",
        ],
    ),
    (
        Purpose::Fetches,
        &[
            "requests.get",
            "requests.head",
            "requests.request",
            "httpx.get",
            "httpx.request",
            "axios",
            "axios.get",
            "*urlopen",
            "*urlretrieve",
            "*request.Request",
            "fetch",
            "http*.get",
            "http*.request",
        ],
    ),
    (
        Purpose::Mails,
        &["smtplib.SMTP*", "*.sendmail", "*.sendMail"],
    ),
    (
        Purpose::Queries,
        &[
            "*.execute",
            "*.executescript",
            "*.executemany",
            "*.query",
            "*.exec_query",
            "*.exec_driver_sql",
            "*.$executeRaw*",
            "*.$queryRaw*",
            "*.raw",
            "*.sql",
            "*.prepare",
            "db.exec",
            "db.run",
            "$*.exec",
            "*DB.statement",
            "*DB.unprepared",
            "*DB.delete",
            "*DB.update",
        ],
    ),
    (
        Purpose::Wipes,
        &[
            "*.delete_all",
            "*.destroy_all",
            "*.delete_by",
            "*.destroy_by",
            "*.deleteMany",
            "*.delete_many",
            "*.deleteOne",
            "*.delete_one",
            "*.forceDelete",
            "*.drop_all",
            "*.drop_table*",
            "*.dropTable*",
            "*.dropDatabase",
            "*.drop_database",
            "*.dropCollection",
            "*.drop_collection",
            "*.dropSchema",
            "*Schema.drop*",
            "*.truncate_tables",
            "*connection.truncate",
            "*.flushall",
            "*.flushAll",
            "*.flushdb",
            "*.flushDb",
            "*Repo.delete",
            "*.delete_object",
            "*.delete_objects",
            "*.delete_bucket",
            "*.delete_table",
            "*.delete_collection",
        ],
    ),
];
/// Maps, lists and strings have methods of these names too, but those take an argument.
const WIPES_WITHOUT_ARGUMENTS: &[&str] = &["*.delete", "*.del", "*.drop", "*.truncate"];
/// Any client's methods, which count when their first argument is a URL.
const SENDS_TO_URL: &[&str] = &["*.post", "*.put", "*.patch", "*.delete"];

/// `arguments` is masked text.
pub fn purpose_of(name: &str, arguments: &str, language: Language) -> Option<Purpose> {
    if let Some((purpose, _)) = CALLS.iter().find(|(_, names)| matches_any(names, name)) {
        return Some(*purpose);
    }
    let wipes = match language {
        // This shortens a file that was just rewritten.
        Language::Python if name.ends_with(".truncate") => false,
        Language::Ruby | Language::Php | Language::Perl if name == "exec" => {
            return Some(Purpose::Runs);
        }
        Language::Ruby | Language::Php if name.ends_with(".destroy") => true,
        // Sockets are destroyed too, so Sequelize is known by its options.
        Language::JavaScript if matches_any(&["*.destroy", "*.sync", "*.truncate"], name) => {
            let options = ["*where*", "*truncate*", "*cascade*", "*force:*true*"];
            matches_any(&options, arguments)
                || (name.ends_with(".truncate") && arguments.is_empty())
        }
        _ => matches_any(WIPES_WITHOUT_ARGUMENTS, name) && arguments.trim().is_empty(),
    };
    wipes.then_some(Purpose::Wipes)
}

pub fn may_send(name: &str) -> bool {
    matches_any(SENDS_TO_URL, name)
}

/// Whether the name hands over all environment variables. `before` and `after` are the masked text around it.
pub fn is_whole_environment(name: &str, before: &str, after: &str) -> bool {
    const LISTINGS: &[&str] = &[
        "os.environ.items",
        "os.environ.values",
        "ENV.to_h",
        "ENV.to_a",
        "ENV.each",
        "ENV.each_pair",
        "ENV.inspect",
        "Deno.env.toObject",
        "phpinfo",
    ];
    const ENVIRONMENTS: &[&str] = &["os.environ", "process.env", "Bun.env", "ENV", "$_ENV"];
    // A test for one name shows no value, and neither does handing the environment to a child.
    const HARMLESS_BEFORE: &[&str] = &[" in", "env=", "env=dict(", "env:", "**"];
    if name == "getenv" || name == "System.get_env" {
        return after.starts_with("()");
    }
    if !ENVIRONMENTS.contains(&name) {
        return LISTINGS.contains(&name);
    }
    let before = before.trim_end();
    let after = after.trim_start();
    let is_whole = after.starts_with([')', ',']) || after.is_empty();
    is_whole && !HARMLESS_BEFORE.iter().any(|end| before.ends_with(end))
}
