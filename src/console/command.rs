//! Everything that a key can do. The footer, the help and the palette are all built from this table.

use crate::base::keywords;

macro_rules! commands {
    ($($variant:ident = $name:literal, [$($key:literal),*], $label:literal, $about:literal;)+) => {
        keywords! {
            /// Its name is what `[keys]` in config.toml calls it.
            pub enum Command as "command" { $($variant = $name,)+ }
        }

        impl Command {
            pub fn default_keys(self) -> &'static [&'static str] {
                match self { $(Self::$variant => &[$($key),*],)+ }
            }

            /// For the footer. One with no label is left out there.
            pub fn label(self) -> &'static str {
                match self { $(Self::$variant => $label,)+ }
            }

            pub fn about(self) -> &'static str {
                match self { $(Self::$variant => $about,)+ }
            }
        }
    };
}

commands! {
    ShowEdit = "show_edit", ["1"], "", "Go to Edit";
    ShowChanges = "show_changes", ["2"], "", "Go to Changes";
    ShowEvals = "show_evals", ["3"], "", "Go to Evals";
    ShowQueue = "show_queue", ["4"], "", "Go to Queue";
    ShowActivity = "show_activity", ["5"], "", "Go to Activity";
    ShowScores = "show_scores", ["6"], "", "Go to Scores";
    ShowDecisions = "show_decisions", ["7"], "", "Go to Decisions";
    NextPane = "next_pane", ["tab"], "", "Go to the next pane";
    PreviousPane = "previous_pane", ["shift-tab"], "", "Go to the pane before";
    Save = "save", ["ctrl-s", "w"], "review and save", "Review the draft and save it";
    Settings = "settings", ["S"], "settings", "Change settings and presets";
    InForce = "in_force", ["L"], "", "Show which layer decides each category";
    Suggest = "suggest", ["s"], "", "Suggest house rules from your past answers";
    Hindsight = "hindsight", ["W"], "", "Judge your agents' past sessions by the draft";
    Projects = "projects", ["P"], "", "Switch to another project";
    Hosts = "hosts", ["C"], "", "Connect or check an agent host";
    Themes = "themes", ["T"], "", "Pick a theme";
    Mouse = "mouse", ["M"], "", "Turn the mouse on or off";
    Palette = "palette", [":", "ctrl-p"], "", "Find a command by name";
    Help = "help", ["?", "f1"], "help", "List the keys";
    Redraw = "redraw", ["ctrl-l"], "", "Draw the screen again";
    Suspend = "suspend", ["ctrl-z"], "", "Suspend to the shell";
    Quit = "quit", ["q", "ctrl-q", "ctrl-c"], "", "Quit, and keep the draft";

    Up = "up", ["up", "k"], "", "Move up";
    Down = "down", ["down", "j"], "", "Move down";
    Left = "left", ["left", "h"], "", "Move left";
    Right = "right", ["right", "l"], "", "Move right";
    PageUp = "page_up", ["pageup"], "", "Move a page up";
    PageDown = "page_down", ["pagedown"], "", "Move a page down";
    First = "first", ["ctrl-home", "home"], "", "Go to the top";
    Last = "last", ["G", "ctrl-end", "end"], "", "Go to the end";
    ScrollUp = "scroll_up", ["K", "shift-up"], "", "Scroll the details up";
    ScrollDown = "scroll_down", ["J", "shift-down"], "", "Scroll the details down";
    LineStart = "line_start", ["home", "0"], "", "Go to the start of the line";
    LineEnd = "line_end", ["end", "$"], "", "Go to the end of the line";
    WordLeft = "word_left", ["ctrl-left", "alt-left"], "", "Move a word left";
    WordRight = "word_right", ["ctrl-right", "alt-right"], "", "Move a word right";
    Erase = "erase", ["backspace", "ctrl-h"], "", "Erase before the cursor";
    EraseAhead = "erase_ahead", ["delete"], "", "Erase after the cursor";
    EraseWord = "erase_word", ["ctrl-w", "alt-backspace"], "", "Erase the word before the cursor";
    SelectAll = "select_all", ["ctrl-a"], "", "Select all; Shift with a move selects some";
    Confirm = "confirm", ["enter"], "choose", "Confirm";
    Back = "back", ["esc"], "back", "Back out";
    NextField = "next_field", ["tab"], "next", "Go to the next field";
    PreviousField = "previous_field", ["shift-tab"], "", "Go to the field before";

    Type = "type", ["i", "enter"], "type", "Start typing";
    TypeBelow = "type_below", ["o"], "", "Start typing on a new line below";
    NewLine = "new_line", ["enter", "ctrl-j"], "", "Start a new line";
    Complete = "complete", ["tab"], "complete", "Complete the word";
    Fix = "fix", ["f", "f2"], "fix", "Apply the fix for this line";
    FixAll = "fix_all", ["F", "f3"], "fix all", "Apply every fix that is safe or only tightens";
    NextFinding = "next_finding", ["]", "f8"], "next finding", "Go to the next finding";
    PreviousFinding = "previous_finding", ["[", "f7"], "", "Go to the finding before";
    Cycle = "cycle", ["space", "f4"], "cycle", "Cycle this permission or action";
    MoveUp = "move_up", ["K", "alt-up"], "", "Move this value or rule up";
    MoveDown = "move_down", ["J", "alt-down"], "move down", "Move this value or rule down";
    DeleteLine = "delete_line", ["D", "ctrl-k"], "", "Cut this line";
    Copy = "copy", ["ctrl-c", "c"], "", "Copy the selection";
    Cut = "cut", ["ctrl-x"], "", "Cut the selection";
    Paste = "paste", ["ctrl-v", "p"], "", "Paste what was copied here";
    Undo = "undo", ["u", "ctrl-u"], "undo", "Undo";
    Redo = "redo", ["U", "ctrl-r", "ctrl-y"], "", "Redo";
    Search = "search", ["/", "ctrl-f"], "search", "Search";
    NextMatch = "next_match", ["n", "ctrl-g"], "next match", "Go to the next match";
    PreviousMatch = "previous_match", ["N"], "", "Go to the match before";
    Flips = "flips", ["v", "f6"], "flips", "List the flips and findings of this edit";
    OtherFile = "other_file", ["H", "f5"], "house rules", "Switch between ALIGNMENT.md and the house rules";
    Editor = "editor", ["E", "ctrl-e"], "", "Edit the draft in $EDITOR";
    Discard = "discard", ["X"], "discard", "Discard the draft";
    MarkReviewed = "mark_reviewed", ["r"], "mark reviewed", "Set `reviewed` to today";

    GoToLine = "go_to_line", ["enter"], "go to line", "Go to the line behind this";
    MarkBase = "mark_base", ["space"], "compare from here", "Compare other versions with this one";
    Revision = "revision", ["g"], "git…", "Compare with a git revision";
    Restore = "restore", ["R"], "restore", "Make this version the draft";
    KeepCase = "keep_case", ["e"], "keep as a case", "Keep this as an eval case";
    Add = "add", ["a"], "add", "Add one";
    Change = "change", ["e"], "edit", "Edit this one";
    Remove = "remove", ["d"], "delete", "Delete this one";
    Update = "update", ["u"], "update", "Expect what the draft now gives";
    AddMissing = "add_missing", ["m"], "add missing case", "Add the case that would notice this";
    AddAllMissing = "add_all_missing", ["A"], "add all missing", "Add every missing case";
    Try = "try", ["t"], "try…", "Try something out, and record nothing";

    Yes = "yes", ["y"], "yes", "Answer yes";
    No = "no", ["n"], "no", "Answer no";
    NoWithNote = "no_with_note", ["N"], "no, with a note", "Answer no, with a note";
    YesWithNote = "yes_with_note", ["Y"], "", "Answer yes, with a note";
    Tick = "tick", ["space"], "tick", "Tick or untick this ask, or this step of a plan";
    TickTask = "tick_task", ["a"], "tick task", "Tick every ask of this task";
    TickAll = "tick_all", ["A"], "", "Tick every ask in the list";
    Dismiss = "dismiss", ["x"], "dismiss", "Clear a stalled ask with no answer";
    Grant = "grant", ["g"], "grant…", "Say yes to more like this";
    Revoke = "revoke", ["d"], "revoke", "Revoke this grant";
    KeepDecision = "keep_decision", ["D"], "keep as a decision", "Keep this answer as a decision";
    MakeRule = "make_rule", ["r"], "make it a rule", "Propose a rule that settles this";

    Open = "open", ["enter"], "open", "Open this task's story";
    Ledger = "ledger", ["a"], "all calls", "Switch between the tasks and the ledger of all calls";
    Pause = "pause", ["p"], "pause", "Pause or resume this task";
    PauseAll = "pause_all", ["Z"], "pause all", "Pause or resume all tasks";
    Tell = "tell", ["m"], "send a note", "Send this task a note";
    Filter = "filter", ["f"], "filter…", "Filter the list";
    Hits = "hits", ["H"], "hits and spend", "Show hits per rule, and spend per limit";
    Void = "void", ["V"], "void", "Stop counting this spend";
    UndoRest = "undo_rest", ["U"], "undo from here", "Undo this call and all later ones of its task";
    Report = "report", ["r"], "report", "Show the report of this task";
    Export = "export", ["x"], "export…", "Export the list as CSV or JSON Lines";
    Import = "import", ["I"], "import…", "Import from a file or folder";
    RecordRun = "record_run", ["r"], "record a run…", "Mark a finished task's checks";
    Bind = "bind", ["b"], "bind…", "Let the ledger measure checks";
    Traces = "traces", ["t"], "AAP", "Show or hide what the Agent Alignment Protocol finds";
    TraceFolder = "trace_folder", ["o"], "open traces…", "Verify a folder of traces";
}

impl Command {
    /// What works in every pane.
    pub const GLOBAL: &[Self] = &[
        Self::ShowEdit,
        Self::ShowChanges,
        Self::ShowEvals,
        Self::ShowQueue,
        Self::ShowActivity,
        Self::ShowScores,
        Self::ShowDecisions,
        Self::NextPane,
        Self::PreviousPane,
        Self::Save,
        Self::Settings,
        Self::InForce,
        Self::Suggest,
        Self::Hindsight,
        Self::Projects,
        Self::Hosts,
        Self::Themes,
        Self::Mouse,
        Self::Palette,
        Self::Help,
        Self::Redraw,
        Self::Suspend,
        Self::Quit,
    ];
    /// What works over an overlay too.
    pub const ALWAYS: &[Self] = &[
        Self::Back,
        Self::Help,
        Self::Redraw,
        Self::Suspend,
        Self::Quit,
    ];
    pub const IN_A_LIST: &[Self] = &[
        Self::Up,
        Self::Down,
        Self::PageUp,
        Self::PageDown,
        Self::First,
        Self::Last,
        Self::ScrollUp,
        Self::ScrollDown,
    ];
    pub const MOVES_IN_TEXT: &[Self] = &[
        Self::Left,
        Self::Right,
        Self::WordLeft,
        Self::WordRight,
        Self::LineStart,
        Self::LineEnd,
        Self::SelectAll,
    ];
    pub const ERASES: &[Self] = &[Self::Erase, Self::EraseAhead, Self::EraseWord];
}
