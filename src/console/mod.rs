crate::words::keywords! { pub enum Pane as "pane" { Edit = "edit", } }
pub struct Options {
    pub home: crate::project::Home,
    pub file: crate::project::RulesFile,
    pub pane: Option<Pane>,
    pub theme: Option<String>,
    pub is_demo: bool,
}
pub fn open(_: Options) -> std::io::Result<()> {
    Ok(())
}
