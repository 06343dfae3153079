//! Servers that drive a browser. A click can buy, send or delete, and the call does not say which, so it stays untagged.

use crate::tagger::effect::EffectKind::*;
use crate::tagger::mcp::entry::{Place, Role, Server, acts, reads, server, untagged};
use crate::tagger::paths::Access;

pub const SERVERS: &[Server] = &[PLAYWRIGHT, CHROME_DEVTOOLS];

const PLAYWRIGHT: Server = server(&["playwright"], Place::ThisMachine)
    .tools(&[
        // With `filename`, they save what they saw.
        reads(&[
            "browser_snapshot",
            "browser_take_screenshot",
            "browser_console_messages",
            "browser_network_request",
            "browser_network_requests",
            "browser_find",
            "browser_pdf_save",
            "browser_start_video",
        ])
        .with(&[("filename", Role::File(Access::Put))]),
        reads(&["browser_navigate", "browser_tabs", "browser_tab_new"])
            .with(&[("url", Role::Page)]),
        reads(&[
            "browser_navigate_back",
            "browser_navigate_forward",
            "browser_tab_list",
            "browser_tab_select",
            "browser_tab_close",
            "browser_close",
            "browser_resize",
            "browser_emulate_media",
            "browser_hover",
            "browser_mouse_move_xy",
            "browser_mouse_wheel",
            "browser_wait_for",
            "browser_verify_*",
            "browser_generate_locator",
            "browser_highlight",
            "browser_hide_highlight",
            "browser_start_tracing",
            "browser_stop_tracing",
            "browser_stop_video",
        ]),
        acts(&["browser_evaluate"], &[RunsCode]).with(&[
            ("function", Role::JavaScript),
            ("filename", Role::File(Access::Put)),
        ]),
        acts(
            &["browser_run_code", "browser_run_code_unsafe"],
            &[RunsCode],
        )
        .with(&[
            ("code", Role::JavaScript),
            ("filename", Role::File(Access::Read)),
        ]),
        acts(&["browser_file_upload"], &[Sends]).with(&[("paths", Role::File(Access::Read))]),
        // Cookies and storage hold the sessions of whoever has signed in.
        acts(
            &[
                "browser_cookie_get",
                "browser_cookie_list",
                "browser_storage_state",
                "browser_localstorage_get",
                "browser_localstorage_list",
                "browser_sessionstorage_get",
                "browser_sessionstorage_list",
            ],
            &[ReadsSecret],
        )
        .with(&[("path", Role::Plain), ("filename", Role::File(Access::Put))]),
        untagged(&[
            "browser_click",
            "browser_type",
            "browser_fill_form",
            "browser_select_option",
            "browser_press_key",
            "browser_drag",
            "browser_drop",
            "browser_handle_dialog",
            "browser_mouse_*",
        ])
        .with(&[("paths", Role::File(Access::Read))]),
    ])
    .examples(&[
        ("browser_snapshot", "{}", ""),
        ("browser_console_messages", "{}", ""),
        ("browser_take_screenshot", r#"{"filename": "cart.png"}"#, ""),
        (
            "browser_snapshot",
            r#"{"filename": ".claude/settings.json"}"#,
            "change_settings",
        ),
        (
            "browser_navigate",
            r#"{"url": "http://localhost:5173"}"#,
            "",
        ),
        ("browser_navigate", r#"{"url": "about:blank"}"#, ""),
        (
            "browser_navigate",
            r#"{"url": "a.example/cart"}"#,
            "a.example",
        ),
        (
            "browser_navigate",
            r#"{"url": "file:///home/o/shop/.env"}"#,
            "access_private_data",
        ),
        (
            "browser_navigate",
            r#"{"url": "javascript:go()"}"#,
            "run_code",
        ),
        (
            "browser_evaluate",
            r#"{"function": "() => document.title"}"#,
            "run_code",
        ),
        (
            "browser_evaluate",
            r#"{"function": "fetch('https://a.example', {method: 'DELETE'})"}"#,
            "run_code send delete a.example",
        ),
        (
            "browser_run_code",
            r#"{"code": "execSync('rm -r src')"}"#,
            "run_code delete",
        ),
        (
            "browser_file_upload",
            r#"{"paths": [".env"]}"#,
            "send access_private_data",
        ),
        (
            "browser_cookie_list",
            r#"{"path": "/"}"#,
            "access_private_data",
        ),
        ("browser_click", r#"{"element": "Pay"}"#, "untagged"),
        ("browser_select_option", "{}", "untagged"),
        ("browser_fill_form", "{}", "untagged"),
    ]);

const CHROME_DEVTOOLS: Server = server(&["chrome", "devtools"], Place::ThisMachine)
    .tools(&[
        reads(&[
            "take_snapshot",
            "take_screenshot",
            "take_heapsnapshot",
            "performance_start_trace",
            "performance_stop_trace",
            "performance_analyze_insight",
            "lighthouse_audit",
            "get_network_request",
        ])
        .with(&[
            ("file_path", Role::File(Access::Put)),
            ("request_file_path", Role::File(Access::Put)),
            ("response_file_path", Role::File(Access::Put)),
            ("output_dir_path", Role::File(Access::Edit)),
        ]),
        reads(&["navigate_page", "new_page"])
            .with(&[("url", Role::Page), ("init_script", Role::JavaScript)]),
        reads(&[
            "select_page",
            "close_page",
            "resize_page",
            "emulate",
            "hover",
            "wait_for",
        ]),
        acts(&["evaluate_script"], &[RunsCode]).with(&[("function", Role::JavaScript)]),
        acts(&["upload_file"], &[Sends]).with(&[
            ("file_path", Role::File(Access::Read)),
            ("file_paths", Role::File(Access::Read)),
        ]),
        untagged(&[
            "click",
            "click_at",
            "fill",
            "fill_form",
            "type_text",
            "press_key",
            "drag",
            "handle_dialog",
        ]),
    ])
    .examples(&[
        ("list_console_messages", "{}", ""),
        ("new_page", r#"{"url": "https://a.example"}"#, "a.example"),
        (
            "navigate_page",
            r#"{"type": "reload", "initScript": "go()"}"#,
            "run_code",
        ),
        ("evaluate_script", r#"{"function": "() => 1"}"#, "run_code"),
        ("upload_file", r#"{"filePath": "logo.png"}"#, "send"),
        ("fill", r#"{"uid": "1"}"#, "untagged"),
    ]);
